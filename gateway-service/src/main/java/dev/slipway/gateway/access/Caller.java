package dev.slipway.gateway.access;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.http.ApiException;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.Authentication;
import org.springframework.util.PatternMatchUtils;

/**
 * Whoever sent a request.
 *
 * @param environments patterns in which {@code *} stands for any run of characters
 * @param account what its requests and streams are counted under
 * @param valid whether the credential still holds, which a stream or a wait asks again before it answers
 * @param tokenId the ID of the credential, if it is a stored token
 * @param expiresAt the end of the credential, if it has one
 */
public record Caller(
        String subject,
        Permission role,
        List<String> environments,
        String account,
        BooleanSupplier valid,
        @Nullable String tokenId,
        @Nullable Instant expiresAt) {

    /** For a credential from the settings, which holds for as long as the gateway runs. */
    static Caller configured(String subject, Permission role, List<String> environments) {
        return new Caller(subject, role, environments, "configured " + subject, () -> true, null, null);
    }

    /** For a request that has shown a valid token. */
    public static Caller of(HttpServletRequest request) {
        return (Caller) requireNonNull(((Authentication) request.getUserPrincipal()).getPrincipal());
    }

    /** Its subject is then its name. Other nodes share one credential. */
    public boolean isLinkedNode() {
        return role == Permission.NODE && tokenId != null;
    }

    public boolean sees(String environment) {
        return environments.stream().anyMatch(pattern -> PatternMatchUtils.simpleMatch(pattern, environment));
    }

    public boolean seesEverything() {
        return environments.contains("*");
    }

    /** Whether plans and output are shown. */
    public boolean mayDeploy(String environment) {
        return role.includes(Permission.DEPLOY) && sees(environment);
    }

    public void require(Permission needed) {
        if (!valid.getAsBoolean()) {
            throw new ApiException(HttpStatus.UNAUTHORIZED, "The token has expired or been revoked.");
        }
        if (!role.includes(needed)) {
            throw ApiException.forbidden("This needs the role %s, and the token of %s has the role %s."
                    .formatted(needed.spelling(), subject, role.spelling()));
        }
    }

    /** Refuses in the same words whether or not the environment exists. */
    public void require(Permission needed, String environment) {
        require(needed);
        if (!sees(environment)) {
            throw ApiException.forbidden(
                    "The token of %s is for %s, not for %s.".formatted(subject, environments, environment));
        }
    }

    /** For what reaches beyond any one environment: tokens and nodes. */
    public void requireAdminOfEverything() {
        require(Permission.ADMIN);
        if (!seesEverything()) {
            throw ApiException.forbidden("This needs a token for all environments, and that of %s is for %s."
                    .formatted(subject, environments));
        }
    }
}
