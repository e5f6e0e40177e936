package dev.slipway.gateway.hook;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.access.Caller;
import dev.slipway.schemas.access.Hook;
import dev.slipway.schemas.access.Token;
import org.springframework.util.PatternMatchUtils;

/** Questions about a token that is a hook. */
final class Hooks {

    private Hooks() {}

    static Hook of(Token token) {
        return requireNonNull(token.getHook());
    }

    static boolean isFor(Token token, String artifact) {
        return token.getHook() != null && of(token).getArtifact().equals(artifact);
    }

    /** Whether it redeploys this environment, if that follows its artifact. */
    static boolean reaches(Token hook, String environment) {
        return !hook.getRevokedFor().contains(environment)
                && hook.getEnvironments().stream()
                        .anyMatch(pattern -> PatternMatchUtils.simpleMatch(pattern, environment));
    }

    /** Whether it can never reach further than the caller. Only a {@code *} of the caller's matches one of the hook's. */
    static boolean isWithin(Token hook, Caller caller) {
        return hook.getEnvironments().stream().allMatch(caller::sees);
    }
}
