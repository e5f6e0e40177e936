package dev.slipway.node.kafka;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.journal.Journal;
import dev.slipway.node.machine.OwnAddress;
import dev.slipway.schemas.ContractConfiguration;
import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.topic.Role;
import dev.slipway.schemas.topic.TopicSettings;
import dev.slipway.schemas.topic.Topics;
import java.io.IOException;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.integration.autoconfigure.IntegrationAutoConfiguration;
import org.springframework.cloud.function.cloudevent.CloudEventsFunctionExtensionConfiguration;
import org.springframework.cloud.function.context.config.ContextFunctionCatalogAutoConfiguration;
import org.springframework.cloud.stream.binder.kafka.config.ExtendedBindingHandlerMappingsProviderConfiguration;
import org.springframework.cloud.stream.config.BindingServiceConfiguration;
import org.springframework.cloud.stream.function.FunctionConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/**
 * A worker that speaks Kafka itself. It names the auto-configuration that it needs, so that it picks up nothing of the
 * other services when they share its classpath.
 */
@Configuration(proxyBeanMethods = false)
@Import({
    ContractConfiguration.class,
    ClockSteps.class,
    Connection.class,
    BinderPublisher.class,
    AssignmentReader.class,
    KafkaPlane.class
})
@ImportAutoConfiguration({
    IntegrationAutoConfiguration.class,
    ContextFunctionCatalogAutoConfiguration.class,
    CloudEventsFunctionExtensionConfiguration.class,
    BindingServiceConfiguration.class,
    FunctionConfiguration.class,
    ExtendedBindingHandlerMappingsProviderConfiguration.class
})
public class KafkaConfiguration {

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

    @Bean
    OwnAddress ownAddress(NodeSettings settings) {
        return OwnAddress.given(settings.advertiseHostOrLoopback());
    }
}
