package dev.slipway.node.reconcile;

import dev.slipway.node.control.AssignmentListener;
import dev.slipway.node.control.Assignments;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.topic.AssignmentKey;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Makes the node's instances match their assignments. Its lock is held for bookkeeping, never for the work itself. */
@Component
final class Reconciler implements AssignmentListener {

    private static final Logger log = LoggerFactory.getLogger(Reconciler.class);
    private static final Duration TIME_TO_LEAVE = Duration.ofSeconds(5);

    private final NodeServices node;
    private final Path workspaces;
    private final Map<AssignmentKey, Instance> instances = new HashMap<>();
    /** A thread for each purge, as for each generation, since a stack may take an hour to go. */
    private final ExecutorService cleaners = Executors.newCachedThreadPool(task -> {
        var thread = new Thread(task, "node-purge");
        thread.setDaemon(true);
        return thread;
    });

    Reconciler(NodeServices node) throws IOException {
        this.node = node;
        workspaces = node.data().folder("instances");
    }

    /** Adopts and supervises what the journal holds. It needs no Kafka. */
    synchronized void recover() throws IOException {
        List<GenerationRunner> runners = new ArrayList<>();
        for (GenerationEntry entry : node.journal().entries()) {
            GenerationId id = GenerationId.of(entry);
            runners.add(instance(new AssignmentKey(node.settings().id(), id.environment(), id.workload(), id.replica()))
                    .recover(entry));
        }
        runners.forEach(GenerationRunner::start);
        log.info(
                "Node {} starts with {} generations in its journal",
                node.settings().id(),
                runners.size());
    }

    @Override
    public synchronized void caughtUp(Map<AssignmentKey, Assignment> assignments, Set<AssignmentKey> unreadable) {
        Map<AssignmentKey, Assignment> wanted = new HashMap<>(assignments);
        Stream<AssignmentKey> routed = node.proxy().environments().stream()
                .map(environment -> new AssignmentKey(node.settings().id(), environment, AssignmentKey.ROUTES, 0));
        for (AssignmentKey key :
                Stream.concat(instances.keySet().stream(), routed).toList()) {
            if (unreadable.contains(key)) {
                // What the journal has may be newer than any record that could be read.
                wanted.remove(key);
            } else {
                wanted.putIfAbsent(key, Assignments.nothing(key));
            }
        }
        // Routes come first, since an instance waits only for those that the node knows of.
        wanted.entrySet().stream()
                .sorted(Comparator.comparing(entry -> entry.getValue().getRouting() == null))
                .forEach(entry -> assigned(entry.getKey(), entry.getValue()));
        node.catchUp().complete();
        log.info("Node {} has caught up with its assignments", node.settings().id());
    }

    @Override
    public synchronized void assigned(AssignmentKey key, Assignment assignment) {
        try {
            if (key.workload().equals(AssignmentKey.ROUTES)) {
                node.proxy().want(key.environment(), assignment.getRouting());
            } else {
                instance(key).apply(assignment);
            }
        } catch (RuntimeException e) {
            log.error("Could not apply the assignment of {}", key, e);
        }
    }

    /** Instances that listen on every address are listed under the node's new one. */
    synchronized void readdress() {
        instances
                .values()
                .forEach(instance ->
                        instance.runners().forEach(runner -> runner.state().readdress()));
    }

    synchronized void restate() {
        instances.values().forEach(Instance::restate);
        node.proxy().restate();
    }

    synchronized List<GenerationRunner> runners() {
        return instances.values().stream()
                .flatMap(instance -> instance.runners().stream())
                .toList();
    }

    /** Lets go of the workloads, or stops them all at once if they are to stop with the worker. */
    void leave() throws InterruptedException {
        List<GenerationRunner> runners = runners();
        long deadline = System.nanoTime() + TIME_TO_LEAVE.toNanos();
        runners.forEach(GenerationRunner::leave);
        for (GenerationRunner runner : runners) {
            runner.awaitLeft(deadline);
        }
        cleaners.shutdownNow();
    }

    private Instance instance(AssignmentKey key) {
        return instances.computeIfAbsent(
                key,
                unused -> new Instance(node, key, workspaces, this, cleaners, empty -> instances.remove(key, empty)));
    }
}
