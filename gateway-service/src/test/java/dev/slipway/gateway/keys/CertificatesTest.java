package dev.slipway.gateway.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.link.Keys;
import dev.slipway.trust.Pin;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class CertificatesTest {

    private final KeyPair installation = Keys.pairOf(Keys.generate());
    private final KeyPair other = Keys.pairOf(Keys.generate());
    private final Pin pin = Pin.of(installation.getPublic());
    private final X509Certificate own = certify(installation, installation);

    @Test
    void aPinVouchesForItsKeyAndForOneThatItHasSignedWhateverTheDate() {
        assertThat(pin.vouchesFor(List.of(own))).isTrue();
        assertThat(pin.vouchesFor(List.of(certify(other, other), certify(other, installation), own)))
                .isTrue();
    }

    @Test
    void showingTheInstallationsCertificatesBehindOnesOwnProvesNothing() {
        KeyPair given = Keys.pairOf(Keys.generate());

        assertThat(pin.vouchesFor(List.of(certify(other, other), own))).isFalse();
        assertThat(pin.vouchesFor(List.of(certify(other, other), certify(given, installation), own)))
                .isFalse();
    }

    private static X509Certificate certify(KeyPair subject, KeyPair signer) {
        return Certificates.forServer(
                subject.getPublic(), signer.getPrivate(), List.of("deploy.example"), Instant.EPOCH);
    }
}
