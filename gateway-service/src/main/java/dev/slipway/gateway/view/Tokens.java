package dev.slipway.gateway.view;

import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.schemas.access.Token;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Reads tokens from the copy. */
@Component
public final class Tokens {

    private final ViewCopy copy;

    Tokens(ViewCopy copy) {
        this.copy = copy;
    }

    /** Also finds one that has been revoked. */
    public Optional<Token> find(String id) {
        return copy.store().get(Tables.TOKENS, id);
    }

    public Optional<Token> findValid(String id) {
        return find(id).filter(token -> token.getRevokedAt() == null);
    }

    public Page<Token> pageOfValid(Paging paging) {
        return copy.page(Tables.TOKENS, paging, id -> findValid(id).isPresent());
    }
}
