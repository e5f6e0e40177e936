package dev.slipway.orchestrator;

import dev.slipway.orchestrator.streams.StreamsConfiguration;
import dev.slipway.schemas.ContractConfiguration;
import dev.slipway.schemas.folder.DefaultDataDir;
import dev.slipway.schemas.topic.Role;
import dev.slipway.telemetry.TelemetryConfiguration;
import dev.slipway.telemetry.WebServerWithProbes;
import java.nio.file.Path;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.integration.autoconfigure.IntegrationAutoConfiguration;
import org.springframework.cloud.function.cloudevent.CloudEventsFunctionExtensionConfiguration;
import org.springframework.cloud.function.context.config.ContextFunctionCatalogAutoConfiguration;
import org.springframework.cloud.stream.binder.kafka.streams.ExtendedBindingHandlerMappingsProviderAutoConfiguration;
import org.springframework.cloud.stream.binder.kafka.streams.KafkaStreamsBinderSupportAutoConfiguration;
import org.springframework.cloud.stream.binder.kafka.streams.function.KafkaStreamsFunctionAutoConfiguration;
import org.springframework.cloud.stream.config.BindingServiceConfiguration;
import org.springframework.cloud.stream.function.FunctionConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * The orchestrator. Its web server only answers probes and scrapes. It names the auto-configuration that it needs, since
 * weighing all that the classpath offers takes much of a start.
 */
@SpringBootConfiguration(proxyBeanMethods = false)
@Import({ContractConfiguration.class, TelemetryConfiguration.class, StreamsConfiguration.class, MetricsController.class
})
@WebServerWithProbes
@ImportAutoConfiguration({
    // Kafka Streams
    IntegrationAutoConfiguration.class,
    ContextFunctionCatalogAutoConfiguration.class,
    CloudEventsFunctionExtensionConfiguration.class,
    BindingServiceConfiguration.class,
    FunctionConfiguration.class,
    ExtendedBindingHandlerMappingsProviderAutoConfiguration.class,
    KafkaStreamsBinderSupportAutoConfiguration.class,
    KafkaStreamsFunctionAutoConfiguration.class
})
public class OrchestratorApplication {

    public static SpringApplicationBuilder builder() {
        return new SpringApplicationBuilder(OrchestratorApplication.class)
                .initializers(new DefaultDataDir("orchestrator", Path.of("slipway-orchestrator")))
                .properties("spring.config.name=orchestrator")
                .web(WebApplicationType.SERVLET);
    }

    public static void main(String[] args) {
        builder().run(args);
    }

    @Bean
    Role role() {
        return Role.ORCHESTRATOR;
    }
}
