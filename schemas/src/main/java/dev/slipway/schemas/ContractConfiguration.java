package dev.slipway.schemas;

import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.wire.RegistrySettings;
import dev.slipway.schemas.wire.WireFormat;
import java.time.Clock;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Each service imports this. Kafka is reached through the ordinary {@code spring.kafka.*} settings. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties({RegistrySettings.class, KafkaProperties.class})
public class ContractConfiguration {

    @Bean
    WireFormat wireFormat(RegistrySettings settings) {
        return new WireFormat(settings);
    }

    @Bean
    TopicSetup topicSetup(KafkaProperties kafka) {
        return new TopicSetup(KafkaConfigBuilder.of(kafka).admin().build());
    }

    @Bean
    Clock clock() {
        return Clock.systemUTC();
    }
}
