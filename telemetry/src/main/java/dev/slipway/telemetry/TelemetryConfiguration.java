package dev.slipway.telemetry;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Each service imports this. Services that share a process are given one {@link Meters} before they start. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(TracingSettings.class)
public class TelemetryConfiguration {

    @Bean
    @ConditionalOnMissingBean
    Meters meters() {
        return new Meters();
    }

    @Bean
    Tracing tracing(TracingSettings settings, @Value("${spring.application.name}") String service) {
        return settings.endpoint().isEmpty() ? Tracing.off() : Export.start(settings, service);
    }
}
