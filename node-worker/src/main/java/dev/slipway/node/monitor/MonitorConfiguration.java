package dev.slipway.node.monitor;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.control.ControlPlane;
import dev.slipway.node.reconcile.WorkerHealth;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.telemetry.Meters;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The worker's metrics, and the server for them if it has been given a port. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(MonitorSettings.class)
class MonitorConfiguration {

    @Bean
    NodeMeters nodeMeters(Meters meters, Transfers transfers, ControlPlane assignments) {
        var own = new NodeMeters(meters, transfers.traffic(), assignments);
        meters.beforeEachScrape(own::register);
        return own;
    }

    @Bean
    @Nullable
    MonitorServer monitorServer(MonitorSettings settings, NodeSettings node, Meters meters, WorkerHealth health)
            throws IOException {
        Integer port = settings.port();
        return port == null
                ? null
                : new MonitorServer(
                        Objects.requireNonNullElse(settings.host(), node.advertiseHostOrLoopback()),
                        port,
                        meters,
                        health);
    }
}
