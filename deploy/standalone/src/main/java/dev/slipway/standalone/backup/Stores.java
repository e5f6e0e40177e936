package dev.slipway.standalone.backup;

import dev.slipway.schemas.tls.Bundles;
import dev.slipway.schemas.tls.KafkaBundles;
import dev.slipway.schemas.topic.TopicSettings;
import dev.slipway.schemas.wire.RegistrySettings;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.core.env.ConfigurableEnvironment;

/** How to reach a Kafka and its registry, by the same settings as the services. */
public record Stores(
        KafkaProperties kafka,
        TopicSettings topics,
        RegistrySettings registry,
        @Nullable SSLContext registryTls) {

    public static Stores of(ConfigurableEnvironment settings) {
        KafkaBundles.spellOut(settings);
        Binder binder = Binder.get(settings);
        RegistrySettings registry = binder.bindOrCreate("slipway.schema-registry", RegistrySettings.class);
        String bundle = registry.sslBundle();
        return new Stores(
                binder.bindOrCreate("spring.kafka", KafkaProperties.class),
                binder.bindOrCreate("slipway.topics", TopicSettings.class),
                registry,
                bundle == null ? null : Bundles.named(bundle, settings).createSslContext());
    }

    Map<String, Object> admin() {
        return new HashMap<>(KafkaConfigBuilder.of(kafka).admin().build());
    }

    Map<String, Object> consumer() {
        return new HashMap<>(KafkaConfigBuilder.of(kafka).consumer().build());
    }

    Map<String, Object> producer() {
        return new HashMap<>(KafkaConfigBuilder.of(kafka).producer().build());
    }
}
