package dev.slipway.gateway.hook;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The secret is shown once, also where it is part of the URL.
 *
 * @param environments its patterns, or for a caller whom it reaches beyond, those of the caller's that it redeploys
 * @param revokedFor the caller's environments that have cut it off
 * @param expiresAt the end of the JWT or the sign-in that made it
 */
@Schema(name = "Hook")
record HookJson(
        String id,
        String artifact,
        String kind,
        String url,
        @Nullable String secret,
        @Nullable String job,
        @Nullable String branch,
        @Nullable String file,
        @Nullable String tag,
        List<String> environments,
        List<String> revokedFor,
        Instant createdAt,
        String createdBy,
        @Nullable Instant expiresAt) {}
