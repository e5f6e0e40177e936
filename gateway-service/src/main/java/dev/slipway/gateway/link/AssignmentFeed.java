package dev.slipway.gateway.link;

import dev.slipway.gateway.assignment.AssignmentCopy;
import dev.slipway.gateway.secret.Handout;
import dev.slipway.schemas.link.Down;
import dev.slipway.schemas.link.DownKind;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.topic.AssignmentKey;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells one node its assignments: first the whole set, then each change. A node stops what it is not told of, so a set
 * comes only from a copy that has caught up, and nothing is sent that was read after the copy's word had run out.
 * Called by one thread at a time.
 */
final class AssignmentFeed {

    private final LinkedNode node;
    private final AssignmentCopy copy;
    private final Handout handout;
    private final Runnable wake;

    /** The offset at which the node has each assignment. */
    private final Map<String, Long> told = new HashMap<>();

    private final Deque<Supplier<Down>> due = new ArrayDeque<>();
    private @Nullable CompletableFuture<Optional<BooleanSupplier>> asking;
    private volatile BooleanSupplier vouched = () -> false;

    /** @param wake has {@link #next} called again */
    AssignmentFeed(LinkedNode node, AssignmentCopy copy, Handout handout, Runnable wake) {
        this.node = node;
        this.copy = copy;
        this.handout = handout;
        this.wake = wake;
    }

    /** While it is not, {@link #next} should be called now and then. Any thread may ask. */
    boolean isFlowing() {
        return vouched.getAsBoolean();
    }

    Optional<Down> next() {
        if (!isFlowing() && !beginSet()) {
            return Optional.empty();
        }
        if (due.isEmpty()) {
            findChanges();
        }
        Optional<Down> frame = Optional.ofNullable(due.poll()).map(Supplier::get);
        return frame.filter(read -> isFlowing());
    }

    private boolean beginSet() {
        if (asking == null) {
            asking = copy.vouch();
            var unused = asking.thenAccept(word -> word.ifPresent(given -> wake.run()));
        }
        if (!asking.isDone()) {
            return false;
        }
        Optional<BooleanSupplier> word = asking.join();
        asking = null;
        if (word.isEmpty()) {
            return false;
        }
        vouched = word.get();
        long offset = copy.position(node.name());
        told.clear();
        due.clear();
        due.add(frame(DownKind.SET_BEGINS)::build);
        findChanges();
        copy.unreadable(node.name())
                .forEach(key -> due.add(frame(DownKind.UNREADABLE).setKey(key)::build));
        due.add(frame(DownKind.SET_ENDS).setOffset(offset)::build);
        return true;
    }

    /** Removals come first, since they make room. A record that only repeats is passed on too: the node answers it. */
    private void findChanges() {
        Map<String, Long> offsets = copy.offsets(node.name());
        told.keySet().stream().filter(key -> !offsets.containsKey(key)).forEach(key -> due.add(() -> assignment(key)));
        offsets.entrySet().stream()
                .filter(row -> !row.getValue().equals(told.get(row.getKey())))
                .sorted(Map.Entry.comparingByValue())
                .forEach(row -> due.add(() -> assignment(row.getKey())));
        told.clear();
        told.putAll(offsets);
    }

    private Down assignment(String key) {
        long offset = copy.position(node.name());
        Optional<Assignment> found = copy.find(key);
        found.ifPresent(assignment -> assignment.getGenerations().stream()
                .filter(generation -> !generation.getSecretVersions().isEmpty())
                .forEach(generation -> generation.setSealedSecrets(
                        handout.seal(AssignmentKey.parse(key), generation.getSecretVersions(), node.key()))));
        found.map(Assignment::getRouting)
                .filter(routing -> !routing.getSecretVersions().isEmpty())
                .ifPresent(routing -> routing.setSealedSecrets(
                        handout.seal(AssignmentKey.parse(key), routing.getSecretVersions(), node.key())));
        return frame(DownKind.ASSIGNMENT)
                .setKey(key)
                .setAssignment(found.orElse(null))
                .setOffset(offset)
                .build();
    }

    private static Down.Builder frame(DownKind kind) {
        return Down.newBuilder().setKind(kind);
    }
}
