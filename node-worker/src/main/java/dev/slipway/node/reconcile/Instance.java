package dev.slipway.node.reconcile;

import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.report.Status;
import dev.slipway.node.transfer.Hold;
import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Retirement;
import dev.slipway.schemas.plan.Orders;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.topic.AssignmentKey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The generations and retirements of one replica on this node. All of its state is guarded by the reconciler's lock. */
final class Instance {

    private final NodeServices node;
    private final AssignmentKey key;
    private final Path workspaces;
    private final Object lock;
    private final Executor cleaners;
    private final Consumer<Instance> forget;
    private final Map<Long, GenerationRunner> runners = new TreeMap<>();
    /** Wanted generations whose number is still taken by one that is being removed. */
    private final Map<Long, Generation> namesakes = new HashMap<>();

    private final Map<Long, Departure> departures = new HashMap<>();
    private final List<CompletableFuture<?>> purges = new ArrayList<>();
    private List<Hold> holds = List.of();

    /** Null until this worker has read an assignment of the instance. */
    private @Nullable Orders orders;

    /** @param forget is told when nothing is left of the instance */
    Instance(
            NodeServices node,
            AssignmentKey key,
            Path workspaces,
            Object lock,
            Executor cleaners,
            Consumer<Instance> forget) {
        this.forget = forget;
        this.node = node;
        this.key = key;
        this.workspaces = workspaces;
        this.lock = lock;
        this.cleaners = cleaners;
    }

    /** Takes a generation from the journal. The caller starts it once all have their ports and resources back. */
    GenerationRunner recover(GenerationEntry entry) {
        GenerationRunner runner = add(entry);
        runner.restore();
        return runner;
    }

    /**
     * Sets the work going, whose stages are the answer. An assignment that gives the same orders as the one before is a question, and
     * is answered with the present state of all that it names.
     */
    void apply(Assignment assignment) {
        holdDigestsOf(assignment);
        Map<Long, Retirement> retirements = new HashMap<>();
        assignment.getRetirements().forEach(retirement -> retirements.put(retirement.getNumber(), retirement));
        Map<Long, Generation> wanted = new TreeMap<>();
        assignment.getGenerations().forEach(generation -> wanted.put(generation.getNumber(), generation));
        wanted.keySet().removeAll(retirements.keySet());

        runners.forEach((number, runner) -> {
            Retirement retirement = retirements.get(number);
            if (retirement != null) {
                runner.state().belongTo(retirement.getDeploymentId());
                runner.state().status().reclaim();
                runner.retire();
            } else if (!wanted.containsKey(number)) {
                runner.state().status().disown();
                runner.retire();
            }
        });
        namesakes.clear();
        departures.keySet().retainAll(retirements.keySet());
        Orders given = Orders.of(assignment);
        boolean question = orders == null || orders.equals(given);
        orders = given;
        retirements.values().forEach(retirement -> retire(retirement, question));
        wanted.values().forEach(generation -> want(generation, question));
        forgetIfEmpty();
    }

    void restate() {
        runners.values().forEach(runner -> runner.state().status().restate());
        departures.values().forEach(departure -> departure.status().restate());
    }

    List<GenerationRunner> runners() {
        return List.copyOf(runners.values());
    }

    private void forgetIfEmpty() {
        if (runners.isEmpty() && departures.isEmpty() && purges.isEmpty() && holds.isEmpty()) {
            forget.accept(this);
        }
    }

    private void want(Generation generation, boolean question) {
        GenerationRunner runner = runners.get(generation.getNumber());
        if (runner == null) {
            runner = add(GenerationEntry.newBuilder()
                    .setEnvironment(key.environment())
                    .setReplica(key.replica())
                    .setGeneration(generation)
                    .build());
            runner.accept();
            runner.start();
        } else if (!runner.isRetired() && runner.state().is(generation)) {
            runner.state().want(generation);
            runner.answer(generation.getBriefing().getCalls());
            if (question) {
                runner.state().status().restate();
            }
        } else {
            // Kafka has gone back to a backup. Word of what this node has would be taken for word of what is wanted.
            runner.state().status().disown();
            runner.retire();
            namesakes.put(generation.getNumber(), generation);
        }
    }

    private GenerationRunner add(GenerationEntry entry) {
        var runner = new GenerationRunner(node, new GenerationState(node, entry, workspaces), this::cleanUpsUnderWay);
        long number = entry.getGeneration().getNumber();
        runners.put(number, runner);
        whenDone(runner.gone(), () -> {
            runners.remove(number);
            Optional.ofNullable(namesakes.remove(number)).ifPresent(namesake -> want(namesake, false));
        });
        return runner;
    }

    private void retire(Retirement retirement, boolean question) {
        long number = retirement.getNumber();
        Departure known = departures.get(number);
        GenerationRunner runner = runners.get(number);
        Status status = known != null
                ? known.status()
                : runner != null
                        ? runner.state().status()
                        : node.reporter().statusOf(idOf(number), retirement.getDeploymentId());
        if (known != null && known.retirement().equals(retirement)) {
            if (question) {
                status.restate();
            }
            return;
        }
        var departure = new Departure(
                retirement,
                status.stage() == Stage.STOPPED
                        ? node.reporter().statusOf(idOf(number), retirement.getDeploymentId())
                        : status);
        departures.put(number, departure);
        CompletableFuture<Void> gone = runner == null ? CompletableFuture.completedFuture(null) : runner.gone();
        CompletableFuture<Optional<Failure>> done = retirement.getPurge().isEmpty()
                ? gone.thenApply(nothing -> Optional.empty())
                : purgeAfter(cleanUpsUnderWay(), departure);
        whenDone(done, () -> {
            if (departure.equals(departures.get(number))) {
                done.join()
                        .ifPresentOrElse(
                                failure ->
                                        departure.status().conclude(Stage.FAILED, failure.getMessage(), failure, true),
                                () -> departure
                                        .status()
                                        .conclude(Stage.STOPPED, Purge.account(retirement.getPurge()), null, true));
            }
        });
    }

    private CompletableFuture<Optional<Failure>> purgeAfter(CompletableFuture<Void> stopped, Departure departure) {
        Retirement retirement = departure.retirement();
        // A retirement can be read again long after it was done, when a successor has put new data in the volume.
        List<String> names = new ArrayList<>(retirement.getPurge());
        runners.values().stream()
                .filter(runner -> !runner.isRetired() && runner.state().hasStarted())
                .forEach(runner -> names.removeAll(Volumes.of(runner.state().definition())));
        var purge =
                new Purge(node, idOf(retirement.getNumber()), retirement.getDeploymentId(), names, departure.status());
        CompletableFuture<Optional<Failure>> purged = stopped.thenApplyAsync(nothing -> purge.run(), cleaners);
        purges.add(purged);
        whenDone(purged, () -> purges.removeIf(Future::isDone));
        return purged;
    }

    private CompletableFuture<Void> cleanUpsUnderWay() {
        synchronized (lock) {
            Stream<CompletableFuture<?>> removals = runners.values().stream()
                    .filter(GenerationRunner::isRetired)
                    .map(GenerationRunner::gone);
            return CompletableFuture.allOf(
                    Stream.concat(removals, purges.stream()).toArray(CompletableFuture<?>[]::new));
        }
    }

    /** Takes the new holds before it lets go of the old, so that nothing is evicted in between. */
    private void holdDigestsOf(Assignment assignment) {
        Set<String> digests = new HashSet<>(assignment.getKeep());
        for (Generation generation : assignment.getGenerations()) {
            Optional.ofNullable(generation.getDefinition().getArtifact())
                    .map(artifact -> artifact.getSource().getSha256())
                    .ifPresent(digests::add);
        }
        List<Hold> former = holds;
        holds = digests.stream().map(node.transfers()::hold).toList();
        former.forEach(Hold::close);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The steps fail only when the worker stops.
    private void whenDone(CompletableFuture<?> step, Runnable action) {
        step.thenRun(() -> {
            synchronized (lock) {
                action.run();
                forgetIfEmpty();
            }
        });
    }

    private GenerationId idOf(long number) {
        return new GenerationId(key.environment(), key.workload(), key.replica(), number);
    }

    private record Departure(Retirement retirement, Status status) {}
}
