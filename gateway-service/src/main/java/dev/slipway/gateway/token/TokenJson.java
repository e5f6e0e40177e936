package dev.slipway.gateway.token;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.gateway.access.Permission;
import dev.slipway.schemas.access.Token;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The secret, {@code token}, is shown once: to the request that made it. */
@Schema(name = "Token")
record TokenJson(
        String id,
        String subject,
        String role,
        List<String> environments,
        Instant createdAt,
        String createdBy,
        @Nullable Instant expiresAt,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String token) {

    static TokenJson of(Token token, @Nullable String secret) {
        return new TokenJson(
                token.getId(),
                token.getSubject(),
                Permission.named(token.getRole().name()).spelling(),
                token.getEnvironments(),
                token.getCreatedAt(),
                token.getCreatedBy(),
                token.getExpiresAt(),
                secret);
    }
}
