package dev.slipway.gateway.copy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Lets readers wait until the copy holds all that was committed when they asked. One look-up of the end offsets is under
 * way at a time, and all who ask meanwhile share the next. It serves one connection: a failed look-up ends it.
 */
final class CatchUp {

    private record Target(Map<TopicPartition, Long> ends, CompletableFuture<Freshness> answer) {}

    private final Admin admin;
    private final Map<TopicPartition, OffsetSpec> question;
    private final Duration patience;

    private final List<Target> targets = new ArrayList<>();
    private Map<TopicPartition, Long> positions = Map.of();
    private @Nullable CompletableFuture<Freshness> next;
    private boolean lookingUp;
    private boolean reachedOnce;
    private boolean over;

    CatchUp(Admin admin, List<TopicPartition> partitions, Duration patience) {
        this.admin = admin;
        this.question = partitions.stream().collect(Collectors.toMap(key -> key, key -> OffsetSpec.latest()));
        this.patience = patience;
    }

    /** Never fails, and completes within three times the patience. STALE means that Kafka did not answer. */
    synchronized CompletableFuture<Freshness> ask() {
        if (over) {
            return CompletableFuture.completedFuture(Freshness.STALE);
        }
        if (next == null) {
            next = new CompletableFuture<>();
        }
        CompletableFuture<Freshness> answer = next;
        lookUp();
        return answer;
    }

    synchronized void advance(Map<TopicPartition, Long> stored) {
        positions = stored;
        for (Target target : targets) {
            if (target.ends().entrySet().stream()
                    .allMatch(end -> stored.getOrDefault(end.getKey(), -1L) >= end.getValue())) {
                reachedOnce = true;
                target.answer().complete(Freshness.CURRENT);
            }
        }
        targets.removeIf(target -> target.answer().isDone());
    }

    synchronized void end() {
        over = true;
        targets.forEach(target -> target.answer().complete(Freshness.STALE));
        if (next != null) {
            next.complete(Freshness.STALE);
        }
    }

    synchronized boolean isOver() {
        return over;
    }

    synchronized boolean hasBeenCurrent() {
        return reachedOnce;
    }

    private void lookUp() {
        CompletableFuture<Freshness> answer = next;
        if (lookingUp || over || answer == null) {
            return;
        }
        next = null;
        lookingUp = true;
        var options = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs((int) patience.toMillis());
        var unused = admin.listOffsets(question, options).all().whenComplete((offsets, failure) -> {
            if (failure != null) {
                end();
                answer.complete(Freshness.STALE);
            } else {
                Map<TopicPartition, Long> ends = new HashMap<>();
                offsets.forEach((partition, end) -> ends.put(partition, end.offset()));
                lookedUp(ends, answer);
            }
        });
    }

    private synchronized void lookedUp(Map<TopicPartition, Long> ends, CompletableFuture<Freshness> answer) {
        targets.add(new Target(
                ends, answer.completeOnTimeout(Freshness.BEHIND, patience.toMillis(), TimeUnit.MILLISECONDS)));
        advance(positions);
        lookingUp = false;
        lookUp();
    }
}
