package dev.slipway.orchestrator;

import dev.slipway.orchestrator.streams.StreamsConfiguration;
import dev.slipway.schemas.ContractConfiguration;
import dev.slipway.telemetry.TelemetryConfiguration;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Import;

/** The orchestrator. Its web server only answers probes and scrapes. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import({ContractConfiguration.class, TelemetryConfiguration.class, StreamsConfiguration.class, MetricsController.class
})
public class OrchestratorApplication {

    public static SpringApplicationBuilder builder() {
        return new SpringApplicationBuilder(OrchestratorApplication.class)
                .properties("spring.config.name=orchestrator")
                .web(WebApplicationType.SERVLET);
    }

    public static void main(String[] args) {
        builder().run(args);
    }
}
