package dev.slipway.node;

import dev.slipway.node.journal.OwnKeys;
import dev.slipway.node.kafka.KafkaConfiguration;
import dev.slipway.node.link.LinkConfiguration;
import dev.slipway.schemas.folder.DefaultDataDir;
import dev.slipway.schemas.wire.AvroBytes;
import dev.slipway.telemetry.TelemetryConfiguration;
import java.nio.file.Path;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.FilterType;
import org.springframework.context.annotation.Import;

/** Starts a node worker, with one of the two ways to the control plane. */
@SpringBootConfiguration(proxyBeanMethods = false)
@ComponentScan(
        excludeFilters =
                @ComponentScan.Filter(type = FilterType.REGEX, pattern = "dev\\.slipway\\.node\\.(kafka|link)\\..*"))
@Import(TelemetryConfiguration.class)
@EnableConfigurationProperties(NodeSettings.class)
@ImportAutoConfiguration(PropertyPlaceholderAutoConfiguration.class)
public class NodeApplication {

    /** A worker that speaks Kafka. */
    public static SpringApplicationBuilder builder() {
        return with(KafkaConfiguration.class).initializers(new DefaultDataDir("node", Path.of("slipway-node")));
    }

    /** A worker whose data folder has joined through a link. Its own settings win over what its invite has granted. */
    public static SpringApplicationBuilder linked(boolean allowProcesses) {
        return with(LinkConfiguration.class)
                .properties(
                        "slipway.node.allow-processes=" + allowProcesses,
                        "slipway.node.heartbeat-interval=" + LinkConfiguration.HEARTBEAT_INTERVAL);
    }

    public static void main(String[] args) {
        builder().run(args);
    }

    @Bean
    OwnKeys ownKeys(NodeSettings settings) {
        return new OwnKeys(settings.dataFolder());
    }

    private static SpringApplicationBuilder with(Class<?> controlPlane) {
        AvroBytes.trustGeneratedClasses();
        return new SpringApplicationBuilder(NodeApplication.class, controlPlane)
                .web(WebApplicationType.NONE)
                .properties("spring.config.name=node");
    }
}
