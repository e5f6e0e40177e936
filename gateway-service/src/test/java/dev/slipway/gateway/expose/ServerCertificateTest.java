package dev.slipway.gateway.expose;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.gateway.keys.InstallationKey;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.settings.JoinSettings;
import dev.slipway.trust.Pin;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

class ServerCertificateTest {

    private Instant now = Instant.parse("2030-01-01T00:00:00Z");

    @TempDir
    Path data;

    @Test
    void theOwnCertificateOutlastsARestartAndIsRenewedInTimeUnderTheSamePin() {
        ServerCertificate running = start("https://deploy.example");
        X509Certificate first = shownBy(running);
        now = now.plus(Duration.ofDays(300));
        assertThat(shownBy(start("https://deploy.example"))).isEqualTo(first);

        now = now.plus(Duration.ofDays(10));

        assertThat(shownBy(running).getNotAfter()).isAfter(first.getNotAfter());
        assertThat(running.pin()).contains(Pin.of(first.getPublicKey()));
    }

    @Test
    void anotherPublicUrlGetsACertificateForItsHost() throws CertificateException {
        shownBy(start("https://deploy.example"));

        assertThat(shownBy(start("https://192.0.2.7:7443")).getSubjectAlternativeNames())
                .containsExactly(List.of(7, "192.0.2.7"));
    }

    private static X509Certificate shownBy(ServerCertificate certificate) {
        return certificate.current().chain().get(0);
    }

    private ServerCertificate start(String publicUrl) {
        var join = new JoinSettings("0.0.0.0:7443", publicUrl, null, null, null, null);
        GatewaySettings gateway = new Binder(new MapConfigurationPropertySource(Map.of("data-dir", data.toString())))
                .bindOrCreate("", GatewaySettings.class);
        try (var keys = new AnnotationConfigApplicationContext()) {
            keys.registerBean(JoinSettings.class, () -> join);
            keys.registerBean(GatewaySettings.class, () -> gateway);
            keys.scan(InstallationKey.class.getPackageName());
            keys.refresh();
            InstantSource time = () -> now;
            return new ServerCertificate(
                    join, gateway, keys.getBean(InstallationKey.class), time.withZone(ZoneOffset.UTC));
        }
    }
}
