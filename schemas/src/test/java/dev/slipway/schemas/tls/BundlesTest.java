package dev.slipway.schemas.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.slipway.schemas.topic.Role;
import dev.slipway.schemas.wire.RegistrySettings;
import dev.slipway.schemas.wire.SchemaSetup;
import dev.slipway.schemas.wire.StoredRecords;
import dev.slipway.schemas.wire.WireFormat;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class BundlesTest {

    private static final String PASSWORD = "password";

    @TempDir
    static Path dir;

    @BeforeAll
    static void makeAKeyStore() throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
        command.addAll(List.of("-genkeypair -keyalg EC -alias own -dname CN=own -ext san=ip:127.0.0.1".split(" ")));
        command.addAll(List.of("-storepass", PASSWORD, "-keystore", "own.p12"));
        assertThat(new ProcessBuilder(command).directory(dir.toFile()).start().waitFor())
                .isZero();
    }

    @Test
    void kafkasClientGetsTheKeyAndTheTrustOfABundle() throws Exception {
        StandardEnvironment settings = settings("own");
        SslBundle bundle = Bundles.named("own", settings);

        KafkaBundles.spellOut(settings);

        KafkaProperties kafka = Binder.get(settings).bindOrCreate("spring.kafka", KafkaProperties.class);
        try (var tls = new DefaultSslEngineFactory()) {
            tls.configure(
                    new AdminClientConfig(KafkaConfigBuilder.of(kafka).admin().build()).values());
            var certificate = bundle.getStores().getKeyStore().getCertificate("own");
            String alias = Collections.list(tls.keystore().aliases()).get(0);
            assertThat(tls.keystore().isKeyEntry(alias)).isTrue();
            assertThat(tls.keystore().getCertificate(alias)).isEqualTo(certificate);
            assertThat(tls.truststore().getCertificateAlias(certificate)).isNotNull();
        }
    }

    @Test
    void aBundleThatIsNotThereIsNamed() {
        assertThatThrownBy(() -> KafkaBundles.spellOut(settings("misspelt"))).hasMessageContaining("'misspelt'");
    }

    @Test
    void aRegistryIsTrustedOnlyWithItsBundleAndThenMayRefuseThePassword() throws Exception {
        SSLContext tls = Bundles.named("own", settings("own")).createSslContext();
        var registry = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.setHttpsConfigurator(new HttpsConfigurator(tls));
        registry.createContext("/", exchange -> {
            exchange.getRequestBody().readAllBytes();
            exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=registry");
            exchange.sendResponseHeaders(401, -1);
            exchange.close();
        });
        registry.start();
        try {
            var settings = new RegistrySettings(
                    "https://127.0.0.1:" + registry.getAddress().getPort(), "edge-1", "a-guess");

            assertThat(refusalOf(new WireFormat(settings))).hasMessageContaining("is not trusted");
            assertThat(refusalOf(new WireFormat(settings, tls, null)))
                    .hasMessageContaining("does not accept the credentials");
        } finally {
            registry.stop(0);
        }
    }

    private static RuntimeException refusalOf(WireFormat wire) throws Exception {
        var refusal = new CompletableFuture<RuntimeException>();
        var setup = new SchemaSetup(wire, Role.NODE.schemas(), StoredRecords.NONE, refusal::complete);
        try (setup) {
            return refusal.get(1, TimeUnit.MINUTES);
        }
    }

    private static StandardEnvironment settings(String kafkasBundle) {
        String store = "file:" + dir.resolve("own.p12");
        var settings = new StandardEnvironment();
        settings.getPropertySources()
                .addFirst(new MapPropertySource(
                        "test",
                        Map.of(
                                "spring.kafka.ssl.bundle", kafkasBundle,
                                "spring.ssl.bundle.jks.own.keystore.location", store,
                                "spring.ssl.bundle.jks.own.keystore.password", PASSWORD,
                                "spring.ssl.bundle.jks.own.truststore.location", store,
                                "spring.ssl.bundle.jks.own.truststore.password", PASSWORD)));
        return settings;
    }
}
