package dev.slipway.schemas;

import dev.slipway.schemas.tls.Bundles;
import dev.slipway.schemas.tls.KafkaBundles;
import dev.slipway.schemas.topic.Role;
import dev.slipway.schemas.topic.TopicSettings;
import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.wire.RegistrySettings;
import dev.slipway.schemas.wire.SchemaSetup;
import dev.slipway.schemas.wire.WireFormat;
import java.time.Clock;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/**
 * Each service imports this, and has its {@link Role} as a bean. Kafka is reached through the ordinary {@code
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
    WireFormat wireFormat(RegistrySettings settings, Environment environment) {
        String bundle = settings.sslBundle();
        return new WireFormat(
                settings,
                bundle == null ? null : Bundles.named(bundle, environment).createSslContext());
    }

    @Bean
    SchemaSetup schemaSetup(WireFormat wire, Role role, ApplicationEventPublisher events) {
        return new SchemaSetup(wire, role.schemas(), refusal -> giveUp(events, refusal));
    }

    /** Comes second, since an orchestrator makes no further bean while it waits for the topics. */
    @Bean
    @DependsOn("schemaSetup")
    TopicSetup topicSetup(KafkaProperties kafka, Role role, TopicSettings settings, ApplicationEventPublisher events) {
        return new TopicSetup(
                KafkaConfigBuilder.of(kafka).admin().build(), role, settings, refusal -> giveUp(events, refusal));
    }

    @Bean
    Clock clock() {
        return Clock.systemUTC();
    }

    private static void giveUp(ApplicationEventPublisher events, RuntimeException refusal) {
        AvailabilityChangeEvent.publish(events, refusal, LivenessState.BROKEN);
    }
}
