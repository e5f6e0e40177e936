package dev.slipway.node;

import dev.slipway.node.journal.Journal;
import dev.slipway.schemas.ContractConfiguration;
import dev.slipway.schemas.folder.DefaultDataDir;
import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.topic.Role;
import dev.slipway.schemas.topic.TopicSettings;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.AvroBytes;
import dev.slipway.telemetry.TelemetryConfiguration;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.integration.autoconfigure.IntegrationAutoConfiguration;
import org.springframework.cloud.function.cloudevent.CloudEventsFunctionExtensionConfiguration;
import org.springframework.cloud.function.context.config.ContextFunctionCatalogAutoConfiguration;
import org.springframework.cloud.stream.binder.kafka.config.ExtendedBindingHandlerMappingsProviderConfiguration;
import org.springframework.cloud.stream.config.BindingServiceConfiguration;
import org.springframework.cloud.stream.function.FunctionConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Import;

/**
 * Starts a node worker. It names the auto-configuration that it needs, so that it picks up nothing of the other
 * services when they share its classpath.
 */
@SpringBootConfiguration(proxyBeanMethods = false)
@ComponentScan
@Import({ContractConfiguration.class, TelemetryConfiguration.class})
@EnableConfigurationProperties(NodeSettings.class)
@ImportAutoConfiguration({
    PropertyPlaceholderAutoConfiguration.class,
    IntegrationAutoConfiguration.class,
    ContextFunctionCatalogAutoConfiguration.class,
    CloudEventsFunctionExtensionConfiguration.class,
    BindingServiceConfiguration.class,
    FunctionConfiguration.class,
    ExtendedBindingHandlerMappingsProviderConfiguration.class
})
public class NodeApplication {

    public static SpringApplicationBuilder builder() {
        AvroBytes.trustGeneratedClasses();
        return new SpringApplicationBuilder(NodeApplication.class)
                .web(WebApplicationType.NONE)
                .initializers(new DefaultDataDir("node", Path.of("slipway-node")))
                .properties("spring.config.name=node");
    }

    public static void main(String[] args) {
        builder().run(args);
    }

    @Bean
    Role role() {
        return Role.NODE;
    }

    /** Each workload in the journal came from a record in this node's partition. */
    @Bean
    ClusterFolder clusterFolder(NodeSettings settings, TopicSettings topics, Journal journal) throws IOException {
        var partition = new TopicPartition(
                Topics.ASSIGNMENTS.name(), topics.assignments().partitionOf(settings.id()));
        return ClusterFolder.open(settings.dataFolder(), journal.entries().isEmpty() ? List.of() : List.of(partition));
    }
}
