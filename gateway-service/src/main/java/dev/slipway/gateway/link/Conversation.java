package dev.slipway.gateway.link;

import dev.slipway.gateway.assignment.AssignmentCopy;
import dev.slipway.gateway.assignment.NodeRights;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Watchers;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.secret.Handout;
import dev.slipway.gateway.usage.Usages;
import dev.slipway.gateway.view.NodeKeys;
import dev.slipway.gateway.view.Nodes;
import dev.slipway.schemas.link.Down;
import dev.slipway.schemas.link.DownKind;
import dev.slipway.schemas.link.Up;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.wire.UnreadableRecordException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** A link once its node has proved its key. One thread at a time hears it, and another looks at it every second. */
final class Conversation {

    private static final Logger log = LoggerFactory.getLogger(Conversation.class);
    private static final Duration SHORTEST_DEADLINE = Duration.ofSeconds(30);

    /** A node that has said something waits only so long for any word. */
    private static final Duration ANSWER_WITHIN = Duration.ofSeconds(2);

    /** After this another gateway may do better. */
    private static final Duration LONGEST_WITHOUT_KAFKA = Duration.ofSeconds(15);

    /** What all conversations work with. */
    @Component
    record Services(
            Relay relay,
            AssignmentCopy assignments,
            NodeRights rights,
            Handout handout,
            NodeKeys keys,
            Nodes nodes,
            Watchers watchers,
            FrameBudget budget,
            Usages usages) {}

    private final Services services;
    private final LinkedNode node;
    private final Function<byte[], Up> reader;
    private final Outbox outbox;
    private final AssignmentFeed feed;
    private final FrameBudget.Buffer arriving;
    private final Runnable wake;
    private final Runnable lookForRegistration = this::lookForRegistration;
    private final Runnable askForUsage = this::askForUsage;
    private final Optional<Instant> seenBefore;
    private volatile boolean registered;
    private volatile long heardAt = System.nanoTime();
    private long flowedAt = System.nanoTime();
    private @Nullable Heartbeat lastBeat;
    private long beatAt;

    Conversation(Services services, Greeter.Admitted admitted, Outbox outbox) {
        this.services = services;
        this.node = admitted.node();
        this.reader = admitted.reader();
        this.outbox = outbox;
        wake = outbox::wake;
        arriving = services.budget().newBuffer();
        feed = new AssignmentFeed(node, services.assignments(), services.handout(), wake);
        seenBefore = lastSeen();
    }

    void begin() {
        services.watchers().add(Subject.Kind.ASSIGNMENTS.named(node.name()), wake);
        services.watchers().add(Subject.Kind.NODE.named(node.name()), lookForRegistration);
        services.watchers().add(Usages.WANTED, askForUsage);
        services.usages().listen();
        outbox.drawOn(feed::next);
    }

    void end() {
        services.watchers().remove(Subject.Kind.ASSIGNMENTS.named(node.name()), wake);
        services.watchers().remove(Subject.Kind.NODE.named(node.name()), lookForRegistration);
        services.watchers().remove(Usages.WANTED, askForUsage);
        arriving.close();
    }

    /** False once the link should be closed. */
    boolean look() {
        long now = System.nanoTime();
        if (feed.isFlowing()) {
            flowedAt = now;
        } else {
            outbox.wake();
        }
        if (heardAt - outbox.sentAt() > 0 && now - outbox.sentAt() > ANSWER_WITHIN.toNanos()) {
            say(DownKind.KEEP_ALIVE);
        }
        long deadline =
                Math.max(SHORTEST_DEADLINE.toNanos(), 3 * node.keepAlive().toNanos());
        return now - heardAt < deadline
                && now - flowedAt < LONGEST_WITHOUT_KAFKA.toNanos()
                && services.keys().findValid(node.pin()).isPresent();
    }

    void hear(ByteBuffer piece, boolean last) {
        heardAt = System.nanoTime();
        try {
            arriving.add(piece);
            if (last) {
                take(reader.apply(arriving.take()));
            }
            repeatHeartbeat();
        } catch (UnreadableRecordException | IllegalArgumentException e) {
            log.warn("Closing the link of node {}: {}", node.name(), e.getMessage());
            outbox.close();
        }
    }

    private void take(Up frame) {
        Down.Builder receipt = Down.newBuilder().setKind(DownKind.RECEIPT).setNumber(frame.getNumber());
        switch (frame.getKind()) {
            case KEEP_ALIVE -> say(DownKind.KEEP_ALIVE);
            case HEARTBEAT -> confirm(beat(node.stamp(payload(frame.getHeartbeat()))), receipt);
            case STAGE_EVENT ->
                confirm(whileFlowing(() -> services.relay().event(node.name(), payload(frame.getEvent()))), receipt);
            case LOGS ->
                confirm(whileFlowing(() -> services.relay().logs(node.name(), payload(frame.getLogs()))), receipt);
            case USAGE ->
                confirm(whileFlowing(() -> services.relay().usage(node.name(), payload(frame.getUsage()))), receipt);
            case PEER_QUESTION -> outbox.send(answerOnPeer(frame, receipt).build());
            case UNKNOWN ->
                outbox.send(
                        receipt.setFault("the gateway is of an earlier release").build());
        }
    }

    /** A copy that is being rebuilt would take the node's own instances for strangers. */
    private CompletableFuture<Void> whileFlowing(Supplier<CompletableFuture<Void>> relay) {
        return feed.isFlowing()
                ? relay.get()
                : CompletableFuture.failedFuture(new IllegalStateException("the gateway has not caught up with Kafka"));
    }

    private Down.Builder answerOnPeer(Up question, Down.Builder receipt) {
        try {
            return receipt.setRights(
                    services.rights().ofPeer(payload(question.getPeer()), payload(question.getSha256())));
        } catch (ApiException e) {
            return receipt.setFault(e.getMessage());
        }
    }

    private CompletableFuture<Void> beat(Heartbeat beat) {
        lastBeat = Heartbeat.newBuilder(beat).setVolumes(List.of()).build();
        beatAt = System.nanoTime();
        return services.relay().heartbeat(node.name(), beat, !registered);
    }

    /** A node sends a heartbeat only when it has changed. Until then, any byte from it stands for the last one. */
    private void repeatHeartbeat() {
        if (lastBeat != null && System.nanoTime() - beatAt >= node.keepAlive().toNanos() / 2) {
            var unused = beat(lastBeat);
        }
    }

    private void confirm(CompletableFuture<Void> written, Down.Builder receipt) {
        var unused = written.whenComplete((done, failure) ->
                outbox.send(receipt.setFault(failure == null ? null : String.valueOf(failure.getMessage()))
                        .build()));
    }

    private void askForUsage() {
        say(DownKind.USAGE_WANTED);
    }

    private void say(DownKind kind) {
        outbox.send(Down.newBuilder().setKind(kind).build());
    }

    private void lookForRegistration() {
        Optional<Instant> seen = lastSeen();
        if (seen.isPresent() && !seen.equals(seenBefore)) {
            services.watchers().remove(Subject.Kind.NODE.named(node.name()), lookForRegistration);
            registered = true;
            say(DownKind.REGISTERED);
        }
    }

    private Optional<Instant> lastSeen() {
        return services.nodes().find(node.name()).map(NodeStatus::getLastSeenAt);
    }

    private static <T> T payload(@Nullable T value) {
        if (value == null) {
            throw new IllegalArgumentException("expected a frame with what its kind needs and found one without");
        }
        return value;
    }
}
