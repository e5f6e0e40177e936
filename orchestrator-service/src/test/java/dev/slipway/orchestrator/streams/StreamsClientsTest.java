package dev.slipway.orchestrator.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.embedded.EmbeddedBroker;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamsClientsTest {

    @Test
    void aTransactionHasTheTimeoutThatWasSetEvenBelowTheCommitInterval(@TempDir Path folder) throws Exception {
        try (var broker = EmbeddedBroker.start(folder)) {
            var properties = new Properties();
            properties.putAll(Map.of(
                    "application.id", "app",
                    "bootstrap.servers", broker.bootstrapServers(),
                    "processing.guarantee", "exactly_once_v2",
                    "commit.interval.ms", "300000",
                    "producer.transaction.timeout.ms", "23000"));

            var clients = StreamsClients.takingTimeoutFrom(properties);

            var streams = new StreamsConfig(properties);
            Map<String, Object> settings = streams.getProducerConfigs("app");
            settings.put("transactional.id", "app-1");
            try (var producer = clients.getProducer(settings);
                    var admin = clients.getAdmin(streams.getAdminConfigs("app"))) {
                producer.initTransactions();
                assertThat(admin.describeTransactions(List.of("app-1"))
                                .description("app-1")
                                .get()
                                .transactionTimeoutMs())
                        .isEqualTo(23_000);
            }
        }
    }
}
