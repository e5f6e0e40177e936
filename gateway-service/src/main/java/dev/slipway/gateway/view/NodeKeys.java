package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Store;
import dev.slipway.schemas.access.Token;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Reads the keys of linked nodes from the copy. A key's ID is its pin, and its subject is its node. */
@Component
public final class NodeKeys {

    private final Store store;

    NodeKeys(ViewCopy copy) {
        store = copy.store();
    }

    /** Also finds one that has been revoked. */
    public Optional<Token> find(String pin) {
        return store.get(Tables.NODE_KEYS, pin);
    }

    public Optional<Token> findValid(String pin) {
        return find(pin).filter(NodeKeys::isValid);
    }

    /** The node's latest, revoked or not. Empty for a node that has never been linked. */
    public Optional<Token> of(String node) {
        return store.get(Tables.NODE_PINS, node).flatMap(this::find);
    }

    public Optional<Token> validOf(String node) {
        return of(node).filter(NodeKeys::isValid);
    }

    public int usesOf(String inviteId) {
        return store.get(Tables.INVITE_USES, inviteId).map(Integer::parseInt).orElse(0);
    }

    /** Whether any node has ever been linked. */
    public boolean exist() {
        return store.hasAny(Tables.NODE_PINS);
    }

    private static boolean isValid(Token key) {
        return key.getRevokedAt() == null;
    }
}
