package dev.slipway.gateway.http;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.settings.GatewaySettings;
import org.apache.coyote.AbstractProtocol;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Accepts no more connections than the heap has room for, since anyone can open one and begin a request on it. */
@Component
final class ConnectionLimit implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {

    /** The web server's buffers for a request that has begun take up to half of this. */
    private static final long HEAP_PER_CONNECTION = 256 << 10;

    private static final int MOST_BY_DEFAULT = 20_000;

    private final int most;

    ConnectionLimit(GatewaySettings settings, Environment environment) {
        long affordable = Math.min(MOST_BY_DEFAULT, Runtime.getRuntime().maxMemory() / HEAP_PER_CONNECTION);
        long forStreams = 2L * requireNonNullElse(settings.limits().openStreams(), 0);
        int byDefault = (int) Math.min(Integer.MAX_VALUE, Math.max(affordable, forStreams));
        most = environment.getProperty("server.tomcat.max-connections", Integer.class, byDefault);
    }

    @Override
    public void customize(ConfigurableTomcatWebServerFactory tomcat) {
        tomcat.addConnectorCustomizers(connector -> {
            if (connector.getProtocolHandler() instanceof AbstractProtocol<?> protocol) {
                protocol.setMaxConnections(most);
            }
        });
    }
}
