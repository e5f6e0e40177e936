package dev.slipway.gateway.blob;

import dev.slipway.gateway.settings.GatewaySettings;
import org.apache.coyote.http11.AbstractHttp11Protocol;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.stereotype.Component;

/** Tomcat sends files from the thread that watches all connections, so storage that hangs would stop every one. */
@Component
final class Sendfile implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {

    private final boolean wanted;

    Sendfile(GatewaySettings settings) {
        wanted = settings.blobSendfile();
    }

    @Override
    public void customize(ConfigurableTomcatWebServerFactory tomcat) {
        tomcat.addConnectorCustomizers(connector -> {
            if (connector.getProtocolHandler() instanceof AbstractHttp11Protocol<?> http) {
                http.setUseSendfile(wanted);
            }
        });
    }
}
