package dev.slipway.gateway.access;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.view.Tokens;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.access.Token;
import jakarta.servlet.http.HttpServletRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Finds the caller behind a bearer token: the admin token, the node credential, a linked node's, a stored token or a JWT. */
@Component
final class Credentials {

    private static final Logger log = LoggerFactory.getLogger(Credentials.class);

    private final Map<String, Caller> configuredByHash = new LinkedHashMap<>();
    private final ViewCopy copy;
    private final Tokens tokens;
    private final Jwts jwts;
    private final NodeBearers nodeBearers;

    Credentials(
            GatewaySettings settings,
            @Value("${slipway.node-credential:}") String nodeCredential,
            ViewCopy copy,
            Tokens tokens,
            Jwts jwts,
            NodeBearers nodeBearers) {
        this.nodeBearers = nodeBearers;
        this.copy = copy;
        this.tokens = tokens;
        this.jwts = jwts;
        String adminToken = requireNonNullElse(settings.adminToken(), "").strip();
        if (!adminToken.isEmpty()) {
            configuredByHash.put(
                    TokenSecrets.hash(adminToken), Caller.configured("admin", Permission.ADMIN, List.of("*")));
        } else if (!jwts.areAccepted()) {
            log.warn(
                    "Neither slipway.gateway.admin-token nor an OIDC issuer is set, so only stored tokens are accepted");
        }
        if (!nodeCredential.isBlank()) {
            configuredByHash.putIfAbsent(
                    TokenSecrets.hash(nodeCredential.strip()), Caller.configured("node", Permission.NODE, List.of()));
        }
    }

    /** Throws {@link ApiException} unless the token is valid. */
    Caller identify(String secret, HttpServletRequest request) {
        Caller configured = configuredByHash.get(TokenSecrets.hash(secret));
        if (configured != null) {
            return configured;
        }
        if (NodeBearers.isOne(secret)) {
            return linkedNode(secret, copy.catchUpFor(request));
        }
        Optional<String> id = TokenSecrets.idOf(secret);
        if (id.isPresent()) {
            return stored(id.get(), secret, copy.catchUpFor(request));
        }
        if (jwts.areAccepted() && secret.contains(".")) {
            return jwts.identify(secret);
        }
        throw unknown();
    }

    private Caller linkedNode(String secret, Freshness freshness) {
        if (freshness == Freshness.BEHIND) {
            throw ApiException.unavailable(
                    "This gateway cannot check the node's key until it has caught up with Kafka.");
        }
        return nodeBearers
                .identify(secret)
                .orElseThrow(() -> new ApiException(
                        HttpStatus.UNAUTHORIZED, "The node's key is not known here, or has been revoked."));
    }

    private Caller stored(String id, String secret, Freshness freshness) {
        Optional<Token> found = tokens.find(id);
        if (freshness == Freshness.BEHIND || (freshness == Freshness.STALE && found.isEmpty())) {
            throw ApiException.unavailable("This gateway cannot check the token until it has caught up with Kafka.");
        }
        Token token = found.filter(known -> known.getHook() == null
                        && known.getInvite() == null
                        && TokenSecrets.matches(secret, known.getHash()))
                .orElseThrow(Credentials::unknown);
        if (token.getRevokedAt() != null) {
            throw new ApiException(HttpStatus.UNAUTHORIZED, "The token has been revoked.");
        }
        if (!tokens.isValid(token)) {
            throw new ApiException(
                    HttpStatus.UNAUTHORIZED,
                    "The sign-in has expired, or the token behind it has been revoked or changed.");
        }
        boolean isCode = token.getCodeExpiresAt() != null;
        return new Caller(
                token.getSubject(),
                isCode ? Permission.NONE : Permission.named(token.getRole().name()),
                isCode ? List.of() : token.getEnvironments(),
                // Any token can make sign-ins, so all those of a subject count as one token.
                token.getExpiresAt() == null ? "token " + id : "sign-ins " + token.getSubject(),
                () -> tokens.findValid(id).isPresent(),
                id,
                token.getExpiresAt());
    }

    private static ApiException unknown() {
        return new ApiException(HttpStatus.UNAUTHORIZED, "The token is not known here.");
    }
}
