package dev.slipway.gateway.view;

import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.schemas.access.Token;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.springframework.stereotype.Component;

/** Reads tokens from the copy. */
@Component
public final class Tokens {

    private final ViewCopy copy;
    private final Clock clock;

    Tokens(ViewCopy copy, Clock clock) {
        this.clock = clock;
        this.copy = copy;
    }

    /** Also finds one that has been revoked. */
    public Optional<Token> find(String id) {
        return copy.store().get(Tables.TOKENS, id);
    }

    public Optional<Token> findValid(String id) {
        return find(id).filter(this::isValid);
    }

    public boolean isValid(Token token) {
        Instant end = token.getCodeExpiresAt() != null ? token.getCodeExpiresAt() : token.getExpiresAt();
        String parent = token.getParentId();
        return token.getRevokedAt() == null
                && (end == null || clock.instant().isBefore(end))
                && (parent == null || findValid(parent).isPresent());
    }

    /** Browsers' sign-ins and the codes for them, valid or not. */
    public List<Token> signIns() {
        List<Token> found = new ArrayList<>();
        copy.store().scan(Tables.TOKENS, "", row -> {
            Token token = row.value();
            if (token.getExpiresAt() != null) {
                found.add(token);
            }
            return true;
        });
        return found;
    }

    /** The valid hooks of an artifact that pass a test. */
    public Page<Token> pageOfHooks(String artifact, Predicate<Token> wanted, Paging paging) {
        return copy.page(
                Tables.TOKENS,
                paging,
                id -> findValid(id)
                        .filter(token -> token.getHook() != null
                                && token.getHook().getArtifact().equals(artifact))
                        .filter(wanted)
                        .isPresent());
    }

    /** Leaves out sign-in codes and hooks. */
    public Page<Token> pageOfValid(Paging paging) {
        return copy.page(
                Tables.TOKENS,
                paging,
                id -> findValid(id)
                        .filter(token -> token.getCodeExpiresAt() == null && token.getHook() == null)
                        .isPresent());
    }
}
