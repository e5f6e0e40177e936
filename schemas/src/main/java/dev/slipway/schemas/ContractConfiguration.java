package dev.slipway.schemas;

import dev.slipway.schemas.tls.Bundles;
import dev.slipway.schemas.tls.KafkaBundles;
import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.topic.RecentRecords;
import dev.slipway.schemas.topic.Role;
import dev.slipway.schemas.topic.TopicSettings;
import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.wire.RegistryGuard;
import dev.slipway.schemas.wire.RegistrySettings;
import dev.slipway.schemas.wire.SchemaSetup;
import dev.slipway.schemas.wire.StoredRecords;
import dev.slipway.schemas.wire.WireFormat;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/**
 * Each service imports this, and has its {@link Role} and each {@link ClusterFolder} as beans.
 * Kafka is reached through the ordinary {@code
 * spring.kafka.*} settings. A service that Kafka or the registry refuses is reported as broken, with the reason as the
 * event's source.
 */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties({RegistrySettings.class, TopicSettings.class, KafkaProperties.class})
public class ContractConfiguration {

    @Bean
    static BeanFactoryPostProcessor kafkaBundles(ConfigurableEnvironment environment) {
        return beans -> KafkaBundles.spellOut(environment);
    }

    @Bean
    TopicSetup topicSetup(
            KafkaProperties kafka,
            Role role,
            TopicSettings settings,
            List<ClusterFolder> folders,
            ApplicationEventPublisher events) {
        return new TopicSetup(
                KafkaConfigBuilder.of(kafka).admin().build(),
                role,
                settings,
                folders,
                refusal -> giveUp(events, refusal));
    }

    @Bean
    RegistryGuard registryGuard(KafkaProperties kafka, Role role, TopicSetup topics, Optional<StoredRecords> stored) {
        var records = new RecentRecords(KafkaConfigBuilder.of(kafka).consumer().build());
        return new RegistryGuard(role, topics, records, stored.orElse(StoredRecords.NONE));
    }

    @Bean
    WireFormat wireFormat(RegistrySettings settings, RegistryGuard guard, Environment environment) {
        String bundle = settings.sslBundle();
        return new WireFormat(
                settings,
                bundle == null ? null : Bundles.named(bundle, environment).createSslContext(),
                guard);
    }

    @Bean
    SchemaSetup schemaSetup(
            WireFormat wire, Role role, Optional<StoredRecords> stored, ApplicationEventPublisher events) {
        return new SchemaSetup(
                wire, role.schemas(), stored.orElse(StoredRecords.NONE), refusal -> giveUp(events, refusal));
    }

    @Bean
    Clock clock() {
        return Clock.systemUTC();
    }

    private static void giveUp(ApplicationEventPublisher events, RuntimeException refusal) {
        AvailabilityChangeEvent.publish(events, refusal, LivenessState.BROKEN);
    }
}
