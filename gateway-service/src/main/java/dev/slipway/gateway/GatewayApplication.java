package dev.slipway.gateway;

import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.schemas.ContractConfiguration;
import dev.slipway.telemetry.TelemetryConfiguration;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Import;

/** Starts a gateway, alone or beside the other services in one JVM. */
@SpringBootApplication(proxyBeanMethods = false)
@Import({ContractConfiguration.class, TelemetryConfiguration.class})
@EnableConfigurationProperties(GatewaySettings.class)
public class GatewayApplication {

    public static SpringApplicationBuilder builder() {
        return new SpringApplicationBuilder(GatewayApplication.class)
                .web(WebApplicationType.SERVLET)
                .bannerMode(Banner.Mode.OFF)
                .properties("spring.config.name=gateway");
    }

    public static void main(String[] args) {
        builder().run(args);
    }
}
