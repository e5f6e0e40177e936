package dev.slipway.gateway.expose;

import dev.slipway.gateway.settings.JoinSettings;
import dev.slipway.trust.OwnKey;
import dev.slipway.trust.PinnedTrust;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.http11.AbstractHttp11Protocol;
import org.apache.tomcat.util.net.SSLHostConfig;
import org.apache.tomcat.util.net.SSLHostConfigCertificate;
import org.apache.tomcat.util.net.SSLUtil;
import org.springframework.boot.tomcat.TomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.DependsOn;
import org.springframework.core.Ordered;
import org.springframework.stereotype.Component;

/** Serves all that the gateway does on a second port. It comes last, so as to take over all that is set for the first. */
@Component
@DependsOn("blobFolder")
final class ExposedPort implements WebServerFactoryCustomizer<TomcatWebServerFactory>, Ordered {

    private final JoinSettings settings;
    private final ServerCertificate certificate;

    ExposedPort(JoinSettings settings, ServerCertificate certificate) {
        this.settings = settings;
        this.certificate = certificate;
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public void customize(TomcatWebServerFactory tomcat) {
        settings.exposed().ifPresent(address -> {
            var connector = new Connector();
            connector.setPort(address.getPort());
            connector.setScheme("https");
            connector.setSecure(true);
            connector.setThrowOnFailure(true);
            connector.setProperty("bindOnInit", "false");
            var http = (AbstractHttp11Protocol<?>) connector.getProtocolHandler();
            http.setAddress(address.getAddress());
            http.setSSLEnabled(true);
            http.addSslHostConfig(tls());
            tomcat.addAdditionalConnectors(connector);
            // Only once the first port is being set up have all the others added their customisers.
            tomcat.addConnectorCustomizers(first -> {
                if (!first.equals(connector)) {
                    tomcat.getConnectorCustomizers().forEach(customizer -> customizer.customize(connector));
                }
            });
        });
    }

    private SSLHostConfig tls() {
        certificate.current();
        var key = new OwnKey(certificate::current);
        PinnedTrust trust = PinnedTrust.ofNoServer();
        var host = new SSLHostConfig();
        host.setProtocols("TLSv1.2,TLSv1.3");
        var entry = new SSLHostConfigCertificate(host, SSLHostConfigCertificate.Type.UNDEFINED);
        entry.setSslContext(SSLUtil.createSSLContext(trust.context(key), key, trust));
        host.addCertificate(entry);
        return host;
    }
}
