package dev.slipway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.trust.Pin;
import java.io.IOException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a real TLS server, whose certificate is its own authority and is for another host. */
class PinTest {

    private static final String PASSWORD = "public";

    private static SSLContext tls;
    private static String pin;

    @TempDir
    Path config;

    @AutoClose
    private ScriptedGateway gateway;

    @BeforeAll
    static void makeKey(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("key.p12");
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                file.toString(),
                "-storepass",
                PASSWORD));
        keytool.addAll(List.of("-genkeypair", "-alias", "gateway", "-keyalg", "EC", "-dname", "CN=elsewhere.example"));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, PASSWORD.toCharArray());
        tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        pin = Pin.of(store.getCertificate("gateway").getPublicKey()).hex();
    }

    @BeforeEach
    void start() throws IOException {
        gateway = ScriptedGateway.withTls(tls);
        gateway.environment.put("XDG_CONFIG_HOME", config.toString());
    }

    @Test
    void aLoginKeepsItsPin() {
        gateway.answer(200, "{'subject':'ada'}").input("token").run("login", "prod", gateway.url(), "--pin", pin);

        var result = gateway.answer(200, "{'items':[]}").run("nodes", "--login", "prod");

        assertThat(result).isEqualTo(new ScriptedGateway.Result(0, "No node has registered yet.\n", ""));
    }

    @Test
    void theVariableGivesAPinToo() {
        gateway.environment.put("SLIPWAY_PIN", pin);

        assertThat(gateway.answer(200, "{'items':[]}").run("nodes").code()).isZero();
    }

    @Test
    void aWrongPinIsOneLineAndTheTokenIsNotSent() {
        var result = gateway.input("token").run("login", "prod", gateway.url(), "--pin", "0".repeat(64));

        assertRefused(result, "does not match the pin");
    }

    @Test
    void nothingIsTrustedOnFirstUse() {
        assertRefused(gateway.input("token").run("login", "prod", gateway.url()), "is not trusted");
    }

    @Test
    void aPinWithoutTlsIsRefused() {
        var result = gateway.input("token").run("login", "prod", gateway.url().replace("https", "http"), "--pin", pin);

        assertThat(result.code()).isEqualTo(2);
        assertThat(result.err()).contains("a pin needs a URL with https");
    }

    private void assertRefused(ScriptedGateway.Result result, String reason) {
        assertThat(result.code()).isEqualTo(1);
        assertThat(result.err())
                .hasLineCount(1)
                .contains(reason, "'slipway up --expose' prints the pin", "an invite's answer")
                .doesNotContain(pin);
        assertThat(gateway.requests).isEmpty();
        assertThat(config).isEmptyDirectory();
    }
}
