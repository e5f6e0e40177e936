package dev.slipway.schemas.wire;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.ConstructorBinding;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Where the Confluent-compatible schema registry is, and the Basic credentials for it if it wants any.
 *
 * @param sslBundle the name of an SSL bundle with the registry's CA, a client certificate or both; null for the JVM's
 */
@ConfigurationProperties("slipway.schema-registry")
public record RegistrySettings(
        @DefaultValue("http://localhost:8081") String url,
        @Nullable String username,
        @Nullable String password,
        @Nullable String sslBundle) {

    @ConstructorBinding
    public RegistrySettings {
        // The URL is not quoted: it may hold a password.
        expect(url.matches("https?://[^@\\s]+"), "url to start with http:// or https:// and to hold no credentials");
        expect(password == null || username != null, "username to be set along with the password");
        expect(sslBundle == null || url.startsWith("https:"), "url to start with https:// when it has an ssl-bundle");
    }

    public RegistrySettings(String url, @Nullable String username, @Nullable String password) {
        this(url, username, password, null);
    }

    @Override
    public String toString() {
        return url;
    }

    private static void expect(boolean holds, String expected) {
        if (!holds) {
            throw new IllegalArgumentException("expected slipway.schema-registry." + expected);
        }
    }
}
