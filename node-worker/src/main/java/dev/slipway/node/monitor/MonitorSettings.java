package dev.slipway.node.monitor;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * Where the worker answers scrapes and probes.
 *
 * @param port null for nowhere
 * @param host the address to listen on; null for the node's advertised host
 */
@ConfigurationProperties("slipway.node.monitor")
record MonitorSettings(@Nullable Integer port, @Nullable String host) {

    MonitorSettings {
        if (port != null && (port < 1 || port > 65_535)) {
            throw new IllegalArgumentException("expected slipway.node.monitor.port from 1 to 65535 and found " + port);
        }
        if (port == null && host != null) {
            throw new IllegalArgumentException("expected slipway.node.monitor.port to be set along with its host");
        }
    }
}
