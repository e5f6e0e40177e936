package dev.slipway.node;

import dev.slipway.node.driver.Drivers;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.openstack.Clouds;
import dev.slipway.node.transfer.TransferConfiguration;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Import;

/**
 * Asks a worker's drivers what this machine can run, without Kafka and on a data folder of its own, so that it can be
 * done beside a running worker. It is no component, so that a worker does not pick it up.
 */
@ComponentScan(basePackageClasses = Drivers.class)
@Import({TransferConfiguration.class, Clouds.class})
@EnableConfigurationProperties(NodeSettings.class)
public final class Checkup {

    private Checkup() {}

    /** @param settings as {@code --NAME=VALUE}, without the data folder; the worker's other sources of settings count too */
    public static List<Drivers.Finding> run(String... settings) throws IOException {
        AvroBytes.trustGeneratedClasses();
        Path data = Files.createTempDirectory("slipway-doctor");
        try (var context = new SpringApplicationBuilder(Checkup.class)
                .web(WebApplicationType.NONE)
                .registerShutdownHook(false)
                .properties(
                        "spring.config.name=node",
                        "logging.level.root=off",
                        "slipway.node.id=doctor",
                        "slipway.node.allow-processes=true")
                .run(Stream.concat(Stream.of(settings), Stream.of("--slipway.node.data-dir=" + data))
                        .toArray(String[]::new))) {
            return context.getBean(Drivers.class).findings();
        } finally {
            DataFolder.deleteTree(data);
        }
    }

    @Bean
    static Clock clock() {
        return Clock.systemUTC();
    }
}
