package dev.slipway.gateway.access;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Digests;
import dev.slipway.gateway.settings.GatewaySettings;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.OAuth2ResourceServerProperties;
import org.springframework.http.HttpStatus;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtDecoderInitializationException;
import org.springframework.security.oauth2.jwt.JwtException;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/** Callers from the JWTs of the issuer that {@code spring.security.oauth2.resourceserver.jwt.*} names. */
@Component
public final class Jwts {

    private static final Logger log = LoggerFactory.getLogger(Jwts.class);

    private final @Nullable JwtDecoder decoder;
    private final GatewaySettings.Claims claims;
    private final Clock clock;

    Jwts(
            ObjectProvider<JwtDecoder> decoder,
            OAuth2ResourceServerProperties oidc,
            GatewaySettings settings,
            Clock clock) {
        this.decoder = decoder.getIfAvailable();
        if (this.decoder != null && oidc.getJwt().getAudiences().stream().noneMatch(StringUtils::hasText)) {
            throw new IllegalArgumentException(
                    "spring.security.oauth2.resourceserver.jwt.audiences must be set, to the"
                            + " 'aud' of the JWTs that are made for Slipway. Those of every other service would be accepted too");
        }
        this.claims = settings.claims();
        this.clock = clock;
    }

    boolean areAccepted() {
        return decoder != null;
    }

    public Caller identify(String token) {
        Jwt jwt = decode(token);
        String subject = jwt.getClaimAsString(claims.subject());
        Instant expiry = jwt.getExpiresAt();
        if (subject == null || subject.isBlank() || expiry == null) {
            throw new ApiException(
                    HttpStatus.UNAUTHORIZED, "Expected a JWT with the claims exp and " + claims.subject() + ".");
        }
        Permission role = words(jwt, claims.role()).stream()
                .map(Permission::named)
                .max(Comparator.naturalOrder())
                .orElse(Permission.NONE);
        return new Caller(
                subject,
                role,
                words(jwt, claims.environments()),
                // A new JWT is to be had at will, so all those of a subject count as one token.
                "jwt " + Digests.of(subject),
                () -> clock.instant().isBefore(expiry),
                null,
                expiry);
    }

    private Jwt decode(String token) {
        try {
            return requireNonNull(decoder).decode(token);
        } catch (BadJwtException e) {
            throw new ApiException(HttpStatus.UNAUTHORIZED, "The JWT is not valid: " + e.getMessage());
        } catch (JwtException | JwtDecoderInitializationException e) {
            log.warn("Could not get the OIDC issuer's keys: {}", e.getMessage());
            throw ApiException.unavailable("The OIDC issuer does not answer, so the JWT cannot be checked.");
        }
    }

    /** Issuers write a claim with several values as a list, or as one text with spaces or commas. */
    private static List<String> words(Jwt jwt, String claim) {
        Object value = jwt.getClaims().get(claim);
        Stream<?> values = value instanceof Collection<?> list ? list.stream() : Stream.ofNullable(value);
        return values.flatMap(text -> Arrays.stream(String.valueOf(text).split("[\\s,]+")))
                .filter(word -> !word.isEmpty())
                .toList();
    }
}
