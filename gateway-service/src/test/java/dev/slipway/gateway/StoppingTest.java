package dev.slipway.gateway;

import static dev.slipway.gateway.TestGateway.ADMIN_TOKEN;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.coyote.http11.Http11NioProtocol;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.tomcat.TomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;

class StoppingTest extends GatewayCase {

    @Test
    void aRequestThatArrivesJustAsTheGatewayStopsIsToldToTryAgain(@TempDir Path folder) throws IOException {
        try (var gateway = new TestGateway(cluster, folder, "spring.main.sources=" + Rigging.class.getName());
                var client = new RawClient(gateway)) {
            String answer = client.head("GET /v1/nodes", ADMIN_TOKEN, "Accept: application/json")
                    .answer();

            assertThat(answer).startsWith("503 ").contains("The gateway is stopping.");
        }
    }

    static class Rigging implements WebServerFactoryCustomizer<TomcatWebServerFactory> {

        @Override
        public void customize(TomcatWebServerFactory tomcat) {
            tomcat.setProtocol(PausingProtocol.class.getName());
        }
    }

    /** Takes the first step of a graceful shutdown when Tomcat begins to read a request. */
    public static class PausingProtocol extends Http11NioProtocol {

        @Override
        public int getKeepAliveTimeout() {
            getEndpoint().pause();
            return super.getKeepAliveTimeout();
        }
    }
}
