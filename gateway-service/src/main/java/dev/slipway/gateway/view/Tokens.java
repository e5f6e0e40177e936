package dev.slipway.gateway.view;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.http.Digests;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.schemas.access.Token;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.springframework.stereotype.Component;

/** Reads tokens from the copy. */
@Component
public final class Tokens {

    private final ViewCopy copy;
    private final Clock clock;
    private final String adminToken;

    Tokens(ViewCopy copy, Clock clock, GatewaySettings settings) {
        this.adminToken = requireNonNullElse(settings.adminToken(), "").strip();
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

    /** A sign-in or a hook holds only as long as the credential that it was made with. */
    public boolean isValid(Token token) {
        Instant end = token.getCodeExpiresAt() != null ? token.getCodeExpiresAt() : token.getExpiresAt();
        String parent = token.getParentId();
        String proof = token.getAdminProof();
        return token.getRevokedAt() == null
                && (end == null || clock.instant().isBefore(end))
                && (parent == null || findValid(parent).isPresent())
                && (proof == null || proof.equals(adminProof(token.getId())))
                && (!isUnbound(token) || mayBeTheAdmins(token));
    }

    /** Stands for the present admin token in the token with this ID, and tells nothing else of it. */
    public String adminProof(String id) {
        return Digests.of(id + " " + adminToken);
    }

    /** Browsers' sign-ins and the codes for them, valid or not. */
    public List<Token> signIns() {
        return all(token -> token.getExpiresAt() != null && token.getHook() == null && token.getInvite() == null);
    }

    /** The hooks that name no credential to end with, as 0.1.0 stored those of the admin token and of a JWT. */
    public List<Token> unboundHooks() {
        return all(token -> token.getRevokedAt() == null && isUnbound(token));
    }

    /** The valid hooks that pass a test. */
    public Page<Token> pageOfHooks(Predicate<Token> wanted, Paging paging) {
        return pageOfValid(token -> token.getHook() != null && wanted.test(token), paging);
    }

    /** Valid or not. */
    public List<Token> invites() {
        return all(token -> token.getInvite() != null);
    }

    /** The valid invites that pass a test. */
    public Page<Token> pageOfInvites(Predicate<Token> wanted, Paging paging) {
        return pageOfValid(token -> token.getInvite() != null && wanted.test(token), paging);
    }

    /** Leaves out sign-in codes, hooks and invites. */
    public Page<Token> pageOfValid(Paging paging) {
        return pageOfValid(
                token -> token.getCodeExpiresAt() == null && token.getHook() == null && token.getInvite() == null,
                paging);
    }

    private Page<Token> pageOfValid(Predicate<Token> wanted, Paging paging) {
        return copy.page(
                Tables.TOKENS, paging, id -> findValid(id).filter(wanted).isPresent());
    }

    private static boolean isUnbound(Token token) {
        return token.getHook() != null
                && token.getParentId() == null
                && token.getExpiresAt() == null
                && token.getAdminProof() == null;
    }

    private boolean mayBeTheAdmins(Token hook) {
        return !adminToken.isEmpty()
                && hook.getCreatedBy().equals("admin")
                && hook.getEnvironments().equals(List.of("*"));
    }

    private List<Token> all(Predicate<Token> wanted) {
        return copy.store().all(Tables.TOKENS, Store.Row::value).stream()
                .filter(wanted)
                .toList();
    }
}
