package dev.slipway.gateway.join;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * @param id the name of the node, or null if each names itself
 * @param token only in the answer that creates it
 * @param url what a node joins
 * @param curlPin for {@code curl --pinnedpubkey}, if the gateway serves that URL with TLS itself
 */
@Schema(name = "Invite")
record InviteJson(
        String inviteId,
        @Nullable String id,
        Map<String, String> labels,
        int uses,
        int used,
        boolean allowProcesses,
        String createdBy,
        Instant createdAt,
        Instant expiresAt,
        @Nullable String token,
        String url,
        String pin,
        @Nullable String curlPin) {}
