package dev.slipway.gateway.token;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.audit.Audit;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.NodeKeyRecords;
import dev.slipway.gateway.view.TokenRecords;
import dev.slipway.gateway.view.Tokens;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.access.Hook;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.topic.Topics;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import org.springframework.stereotype.Component;

/** Creates and revokes tokens, hooks, invites and nodes' keys, in the records that {@link TokenRecords} adds up. */
@Component
public final class TokenWriter {

    private final Tokens tokens;
    private final ViewCopy copy;
    private final Publisher publisher;
    private final Audit audit;
    private final Clock clock;

    TokenWriter(Tokens tokens, ViewCopy copy, Publisher publisher, Audit audit, Clock clock) {
        this.audit = audit;
        this.tokens = tokens;
        this.copy = copy;
        this.publisher = publisher;
        this.clock = clock;
    }

    /** Begins a token that has the maker's environments, and ends when the maker's credential does. */
    public Token.Builder derivedFrom(Caller maker, String id) {
        boolean isAdminToken = maker.tokenId() == null && maker.expiresAt() == null;
        return Token.newBuilder()
                .setId(id)
                .setEnvironments(maker.environments())
                .setCreatedBy(maker.subject())
                .setParentId(maker.tokenId())
                .setExpiresAt(maker.expiresAt())
                .setAdminProof(isAdminToken ? tokens.adminProof(id) : null);
    }

    /** Returns the token that has this ID now. Of requests with one key, that is the first to have reached the topic. */
    public Token create(Submission submission, Token wanted) {
        if (tokens.find(wanted.getId()).isEmpty()) {
            note(submission.actor(), "create", wanted);
            publish(submission.keyed() ? TokenRecords.keyOfAddition(wanted, wanted.getHash()) : wanted.getId(), wanted);
            copy.catchUp();
        }
        if (!submission.keyed()) {
            return wanted;
        }
        return tokens.find(wanted.getId())
                .orElseThrow(
                        () -> ApiException.outcomeUnknown(wanted.getId(), "This gateway has not read it back yet."));
    }

    /** It is marked rather than deleted, so that a late retry of its creation cannot bring it back. */
    public void revoke(Token token, Caller by) {
        if (token.getRevokedAt() == null) {
            note(by.subject(), "revoke", token);
            Token revoked =
                    Token.newBuilder(token).setRevokedAt(clock.instant()).build();
            Hook hook = revoked.getHook();
            if (hook != null) {
                hook.setSigningKey(null);
            }
            publish(token.getId(), revoked);
        }
    }

    /** Whether it counts is known once it has been read back. */
    public void enrol(Token nodeKey) {
        audit.note(
                nodeKey.getCreatedBy(),
                "node.join",
                nodeKey.getSubject(),
                "with the invite " + requireNonNull(nodeKey.getNodeKey()).getInviteId());
        publish(NodeKeyRecords.newKey(nodeKey), nodeKey);
    }

    public void revokeNodeKey(Token nodeKey, Caller by) {
        audit.note(by.subject(), "node.revoke", nodeKey.getSubject(), null);
        publish(
                NodeKeyRecords.newKey(nodeKey),
                Token.newBuilder(nodeKey).setRevokedAt(clock.instant()).build());
    }

    /** Cuts a hook off from one environment, for good. */
    public void revokeFor(Token hook, String environment, Caller by) {
        audit.note(by.subject(), "hook.revoke", hook.getId(), "for " + environment);
        publish(
                TokenRecords.keyOfAddition(hook, "not/" + environment),
                Token.newBuilder(hook).setRevokedFor(List.of(environment)).build());
    }

    /** Has a hook end with the present admin token, unless another gateway has bound it first. */
    public void bindToAdminToken(Token hook) {
        String proof = tokens.adminProof(hook.getId());
        publish(
                TokenRecords.keyOfAddition(hook, proof),
                Token.newBuilder(hook).setAdminProof(proof).build());
    }

    private void note(String subject, String verb, Token token) {
        if (token.getHook() != null) {
            audit.note(
                    subject,
                    "hook." + verb,
                    token.getId(),
                    "for the artifact " + token.getHook().getArtifact());
        } else if (token.getInvite() != null) {
            audit.note(
                    subject,
                    "invite." + verb,
                    token.getId(),
                    "for " + requireNonNullElse(token.getInvite().getNode(), "a fleet"));
        } else {
            audit.note(
                    subject,
                    "token." + verb,
                    token.getId(),
                    "%s, with the role %s in %s"
                            .formatted(
                                    token.getSubject(),
                                    token.getRole().name().toLowerCase(Locale.ROOT),
                                    String.join(", ", token.getEnvironments())));
        }
    }

    private void publish(String key, Token token) {
        publisher.publish(Topics.TOKENS, key, token, token.getId());
    }
}
