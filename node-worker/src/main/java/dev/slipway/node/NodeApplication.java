package dev.slipway.node;

import dev.slipway.schemas.ContractConfiguration;
import dev.slipway.schemas.topic.Role;
import dev.slipway.schemas.wire.AvroBytes;
import dev.slipway.telemetry.TelemetryConfiguration;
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
                .properties("spring.config.name=node");
    }

    public static void main(String[] args) {
        builder().run(args);
    }

    @Bean
    Role role() {
        return Role.NODE;
    }
}
