package dev.slipway.node.proxy;

import dev.slipway.proxy.api.Orders;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code slipway.node.proxy}, which docs/addresses.md explains.
 *
 * @param classPath of the module proxy and its libraries; the launcher script sets it
 * @param listenHost null for where workloads listen
 */
@ConfigurationProperties("slipway.node.proxy")
public record ProxySettings(
        @DefaultValue("") String classPath,
        @Nullable String listenHost,
        @DefaultValue("80") int httpPort,
        @DefaultValue("443") int httpsPort,
        @DefaultValue Acme acme) {
    public ProxySettings {
        if (httpPort == httpsPort || Math.min(httpPort, httpsPort) < 1 || Math.max(httpPort, httpsPort) > 65535) {
            throw new IllegalArgumentException(
                    "expected slipway.node.proxy.http-port and https-port to be two ports from 1 to 65535 and found "
                            + httpPort + " and " + httpsPort);
        }
    }

    public record Acme(
            @DefaultValue(Orders.Acme.LETS_ENCRYPT) String directory,
            @Nullable String contact,
            @Nullable String trust) {
        public Acme {
            if (!directory.startsWith("https://")) {
                throw new IllegalArgumentException(
                        "expected slipway.node.proxy.acme.directory to be an https URL and found " + directory);
            }
        }

        Orders.Acme forTheProxy() {
            return new Orders.Acme(
                    directory,
                    contact,
                    trust == null ? null : Path.of(trust).toAbsolutePath().toString());
        }
    }
}
