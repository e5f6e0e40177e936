package dev.slipway.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Map;
import org.apache.kafka.common.security.plain.PlainLoginModule;

/** A name and a password, which are the same for the broker and the registry. */
public record Login(String username, String password) {

    /** What a Kafka client needs in order to log in. */
    public Map<String, String> kafkaSettings() {
        return Map.of(
                "security.protocol", "SASL_PLAINTEXT", "sasl.mechanism", "PLAIN", "sasl.jaas.config", jaas() + ";");
    }

    @Override
    public String toString() {
        return username;
    }

    /** A JAAS entry that logs in, without the semicolon that ends it. */
    String jaas() {
        return "%s required username=%s password=%s"
                .formatted(PlainLoginModule.class.getName(), quoted(username), quoted(password));
    }

    /** The option by which a broker's JAAS entry accepts this login. */
    String jaasUser() {
        return "user_" + username + "=" + quoted(password);
    }

    String basicToken() {
        return Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8));
    }

    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
