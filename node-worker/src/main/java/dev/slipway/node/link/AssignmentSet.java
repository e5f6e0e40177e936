package dev.slipway.node.link;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.control.AssignmentListener;
import dev.slipway.node.control.Assignments;
import dev.slipway.schemas.journal.LinkCursor;
import dev.slipway.schemas.link.Down;
import dev.slipway.schemas.link.DownKind;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.topic.AssignmentKey;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a link's frames into what the worker hears. It passes a set on only once it is whole. One thread uses it. */
final class AssignmentSet {

    private static final Logger log = LoggerFactory.getLogger(AssignmentSet.class);

    /** A broker that has lost the lead finds out sooner. A set that stays older than ours comes from a restored Kafka. */
    private static final Duration OLDER_IS_DOUBTED_FOR = Duration.ofSeconds(20);

    private final String node;
    private final LinkFiles files;
    private final AssignmentListener listener;
    private final LongSupplier nanoTime;
    private final Map<AssignmentKey, Assignment> set = new LinkedHashMap<>();
    private final Set<AssignmentKey> unreadable = new HashSet<>();
    private final LinkCursor cursor;
    private OptionalLong olderSince = OptionalLong.empty();
    private String cluster = "";
    private State state = State.AWAITED;

    private enum State {
        AWAITED,
        ARRIVING,
        WHOLE
    }

    AssignmentSet(String node, LinkFiles files, AssignmentListener listener, LongSupplier nanoTime) {
        this.node = node;
        this.files = files;
        this.listener = listener;
        this.nanoTime = nanoTime;
        cursor = files.cursor();
    }

    void newLink(String itsCluster, String ownAddress) {
        cluster = itsCluster;
        state = State.AWAITED;
        if (!ownAddress.equals(cursor.getAddress())) {
            cursor.setAddress(ownAddress);
            files.save(cursor);
        }
    }

    void begin() {
        set.clear();
        unreadable.clear();
        state = State.ARRIVING;
    }

    /** An ASSIGNMENT, or one that is UNREADABLE. */
    void take(Down frame) {
        String text = requireNonNullElse(frame.getKey(), "");
        if (!AssignmentKey.isValid(text) || !AssignmentKey.parse(text).node().equals(node)) {
            log.error("Skipped an assignment that is not this node's");
            return;
        }
        AssignmentKey key = AssignmentKey.parse(text);
        Optional<Assignment> assignment = read(key, frame);
        if (state == State.WHOLE) {
            advanceTo(Math.max(frame.getOffset(), cursor.getOffset()));
            assignment.ifPresent(changed -> listener.assigned(key, changed));
        } else {
            assignment.ifPresentOrElse(readable -> set.put(key, readable), () -> unreadable.add(key));
        }
    }

    /** @throws IOException if the set is not to be believed */
    void end(long offset) throws IOException {
        if (state != State.ARRIVING) {
            throw new IOException("a set of assignments ended that had not begun");
        }
        if (cluster.equals(cursor.getCluster()) && offset < cursor.getOffset()) {
            olderSince = OptionalLong.of(olderSince.orElseGet(nanoTime));
            if (nanoTime.getAsLong() - olderSince.getAsLong() < OLDER_IS_DOUBTED_FOR.toNanos()) {
                throw new IOException("its assignments are older than those that this node has");
            }
        }
        olderSince = OptionalLong.empty();
        state = State.WHOLE;
        advanceTo(offset);
        listener.caughtUp(Map.copyOf(set), Set.copyOf(unreadable));
        set.clear();
    }

    private void advanceTo(long offset) {
        if (offset != cursor.getOffset() || !cluster.equals(cursor.getCluster())) {
            cursor.setCluster(cluster);
            cursor.setOffset(offset);
            files.save(cursor);
        }
    }

    private static Optional<Assignment> read(AssignmentKey key, Down frame) {
        if (frame.getKind() == DownKind.UNREADABLE) {
            return Optional.empty();
        }
        Assignment assignment = frame.getAssignment();
        try {
            return Optional.of(assignment == null ? Assignments.nothing(key) : Assignments.checked(key, assignment));
        } catch (IllegalArgumentException e) {
            log.error("Skipped an assignment: {}", e.getMessage());
            return Optional.empty();
        }
    }
}
