package dev.slipway.gateway.join;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.gateway.access.TokenSecrets;
import dev.slipway.gateway.token.TokenWriter;
import dev.slipway.gateway.view.NodeKeys;
import dev.slipway.gateway.view.Nodes;
import dev.slipway.gateway.view.Tokens;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.model.Names;
import dev.slipway.schemas.access.Invite;
import dev.slipway.schemas.access.NodeKey;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.link.Handshake;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Decides whom a key belongs to. It goes by a copy that its caller has caught up. */
@Component
public final class Enrolment {

    private final Tokens tokens;
    private final TokenWriter writer;
    private final NodeKeys keys;
    private final Nodes nodes;
    private final ViewCopy copy;
    private final Clock clock;

    Enrolment(Tokens tokens, TokenWriter writer, NodeKeys keys, Nodes nodes, ViewCopy copy, Clock clock) {
        this.tokens = tokens;
        this.writer = writer;
        this.keys = keys;
        this.nodes = nodes;
        this.copy = copy;
        this.clock = clock;
    }

    /** Returns the stored key. One that is known needs no invite, so a node whose answer was lost can ask again. */
    public Token admit(ECKey key, Handshake.Hello hello) throws RefusedException {
        String pin = Keys.pinOf(key).hex();
        Optional<Token> known = keys.find(pin);
        if (known.isPresent() && known.get().getRevokedAt() != null) {
            throw new RefusedException(
                    Handshake.Refusal.REVOKED,
                    "The key of node %s has been revoked. It can join again with a new invite."
                            .formatted(known.get().getSubject()));
        }
        if (known.isPresent()) {
            refuseAnothersInvite(known.get().getSubject(), hello.invite());
            return known.get();
        }
        Token invite = inviteOf(hello.invite());
        String name = nameOf(requireNonNull(invite.getInvite()), hello);
        requireRoom(invite, name);
        writer.enrol(Token.newBuilder()
                .setId(pin)
                .setSubject(name)
                .setCreatedAt(clock.instant())
                .setCreatedBy(invite.getCreatedBy())
                .setNodeKey(new NodeKey(key.toJSONString(), invite.getId(), invite.getInvite()))
                .build());
        copy.catchUp();
        Optional<Token> enrolled = keys.findValid(pin);
        if (enrolled.isEmpty()) {
            requireRoom(invite, name);
        }
        return enrolled.orElseThrow(
                () -> RefusedException.notReady("The gateway has not read the node's key back yet."));
    }

    /**
     * Whoever gets a name gets its assignments and secrets. So a node that names itself takes only a name that is in no
     * use, while an admin who names it can have it replace a node that is lost or revoked.
     */
    Optional<String> obstacleTo(String name, Invite invite) {
        Optional<NodeStatus> node = nodes.find(name);
        String taken = "The name " + name + " is taken";
        if (invite.getNode() == null) {
            return node.isPresent() || keys.validOf(name).isPresent()
                    ? Optional.of(taken + ". Choose another with --id.")
                    : Optional.empty();
        }
        if (keys.validOf(name).isPresent()) {
            return Optional.of(taken + ". To replace that node, run `slipway nodes revoke " + name + "` first.");
        }
        return node.filter(direct ->
                        direct.getState() != NodeState.LOST && keys.of(name).isEmpty())
                .map(direct ->
                        taken + " by a node without a link. To replace it, stop its worker and wait until it is LOST.");
    }

    /** Otherwise the node would come up under its old name, and its owner wait for the new one. */
    private void refuseAnothersInvite(String node, @Nullable String secret) throws RefusedException {
        Optional<String> invited = Optional.ofNullable(secret)
                .flatMap(this::findInvite)
                .map(token -> requireNonNull(token.getInvite()).getNode())
                .filter(name -> !name.equals(node));
        if (invited.isPresent()) {
            throw RefusedException.denied(
                    "The invite is for a node named %s, and this folder has joined as %s. Choose another with --data."
                            .formatted(invited.get(), node));
        }
    }

    private Optional<Token> findInvite(String secret) {
        return TokenSecrets.idOf(secret)
                .flatMap(tokens::find)
                .filter(token -> token.getInvite() != null && TokenSecrets.matches(secret, token.getHash()));
    }

    private Token inviteOf(@Nullable String secret) throws RefusedException {
        if (secret == null) {
            throw RefusedException.denied(
                    "The gateway does not know this node's key. Put the cluster's own Kafka back, or join with a new invite.");
        }
        Token invite = findInvite(secret)
                .orElseThrow(() ->
                        RefusedException.denied("The gateway does not know this invite. Check that it is whole."));
        if (invite.getRevokedAt() != null) {
            throw RefusedException.denied("The invite has been revoked. Ask for a new one.");
        }
        if (!tokens.isValid(invite)) {
            throw RefusedException.denied("The invite expired at %s. Ask for a new one."
                    .formatted(requireNonNull(invite.getExpiresAt()).truncatedTo(ChronoUnit.SECONDS)));
        }
        return invite;
    }

    private static String nameOf(Invite invite, Handshake.Hello hello) throws RefusedException {
        String name = requireNonNullElse(invite.getNode(), requireNonNullElse(hello.name(), ""));
        if (!Names.isDnsLabel(name)) {
            throw RefusedException.denied(
                    "The node needs a name of lower-case letters, digits and hyphens. Give one with --id.");
        }
        if (hello.insistsOnName() && !name.equals(hello.name())) {
            throw RefusedException.denied(
                    "The invite is for a node named " + name + ", and this one has another name.");
        }
        return name;
    }

    private void requireRoom(Token token, String name) throws RefusedException {
        Invite invite = requireNonNull(token.getInvite());
        if (keys.usesOf(token.getId()) >= invite.getUses()) {
            throw RefusedException.denied("The invite has been used%s. Ask for a new one."
                    .formatted(invite.getUses() == 1 ? "" : " by " + invite.getUses() + " nodes"));
        }
        Optional<String> obstacle = obstacleTo(name, invite);
        if (obstacle.isPresent()) {
            throw RefusedException.denied(obstacle.get());
        }
    }
}
