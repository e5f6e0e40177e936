package dev.slipway.schemas.wire;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** Where the Confluent-compatible schema registry is, and the Basic credentials for it if it wants any. */
@ConfigurationProperties("slipway.schema-registry")
public record RegistrySettings(
        @DefaultValue("http://localhost:8081") String url,
        @Nullable String username,
        @Nullable String password) {

    @Override
    public String toString() {
        return url;
    }
}
