package dev.slipway.gateway.deployment;

import dev.slipway.schemas.status.VersionRef;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(name = "VersionRef")
public record VersionRefJson(String environment, long version) {
    public static @Nullable VersionRefJson of(@Nullable VersionRef ref) {
        return ref == null ? null : new VersionRefJson(ref.getEnvironment(), ref.getVersion());
    }
}
