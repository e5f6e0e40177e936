package dev.slipway.orchestrator.deployment;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.controller.Itinerary;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.reconcile.DesiredReplica;
import dev.slipway.orchestrator.reconcile.Gate;
import dev.slipway.orchestrator.reconcile.Group;
import dev.slipway.orchestrator.reconcile.Slot;
import dev.slipway.orchestrator.routing.Judge;
import dev.slipway.orchestrator.routing.RouteConditions;
import dev.slipway.orchestrator.status.Awaiting;
import dev.slipway.orchestrator.status.Checkpoint;
import dev.slipway.orchestrator.status.DeploymentStatus;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.orchestrator.status.TrafficComparison;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes a running deployment through its checkpoints: on its way there, baking, awaiting approval, and past. */
public record Checkpoints(DeploymentLog log) {
    /** While a bake's time is over and its nodes are not heard. */
    private static final Duration LOOK_AGAIN_AFTER = Duration.ofSeconds(10);

    /** @param checkpoint the one that the approver has seen, so that a second click does not pass the next */
    public static void approve(EnvironmentScope scope, String id, int checkpoint, String actor) throws Refused {
        new Locks(scope).requireOpen();
        DeploymentStatus.Passage passage = scope.running()
                .filter(running -> running.id().equals(id))
                .map(running -> running.status().passage())
                .orElse(null);
        if (passage == null || passage.awaiting() == null) {
            throw new Refused(RefusalKind.CONFLICT, "The deployment awaits no approval now.");
        } else if (passage.checkpointsPassed() + 1 != checkpoint) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Expected the deployment at checkpoint " + checkpoint + ", and it is at "
                            + (passage.checkpointsPassed() + 1) + ".");
        }
        new Checkpoints(new DeploymentLog(scope, id)).pass("Approved by " + actor);
    }

    /** A bake ends by the clock for timeouts, so that all that the nodes have said until then has been read. */
    public static Optional<Instant> nextCheck(EnvironmentScope scope) {
        return scope.running()
                .map(running -> running.status().passage())
                .filter(passage -> passage.awaiting() == Awaiting.BAKE)
                .map(DeploymentStatus.Passage::checkpoint)
                .map(Checkpoint::bakeEndsAt)
                .map(end -> end.isAfter(scope.header().schedule().checkedAt())
                        ? end
                        : scope.now().plus(LOOK_AGAIN_AFTER));
    }

    /** Returns why the deployment must be undone, if it must. */
    Optional<Failure> review(Itinerary.Leg leg, Step step) {
        EnvironmentScope scope = log.scope();
        var routes = new RouteConditions(scope.environment(), step.fleet());
        boolean there = isThere(step) && routes.areConfirmed();
        Checkpoint checkpoint = checkpointOf(leg, there);
        Instant bakeEnd = checkpoint.bakeEndsAt();
        boolean baked = checkpoint.reachedAt() != null
                && (bakeEnd == null || !scope.header().schedule().checkedAt().isBefore(bakeEnd));
        List<TrafficComparison> traffic = leg.stops().keySet().stream()
                .filter(name -> step.diff().group(name).orElseThrow().workload().speaksHttp())
                .map(name -> routes.judgeOf(name, log.get()).compare(name, baked))
                .toList();
        List<TrafficComparison> judged = traffic.stream()
                .filter(comparison -> !requireNonNull(leg.stops().get(comparison.workload()))
                        .bake()
                        .isZero())
                .toList();
        Optional<Failure> failure = judged.stream()
                .flatMap(comparison -> failureOf(comparison).stream())
                .findFirst()
                .or(() -> there && checkpoint.reachedAt() != null && passage().awaiting() == null
                        ? emptyStop(leg, step)
                        : Optional.empty());
        boolean tooFew = judged.stream()
                .anyMatch(comparison -> comparison.verdict() == TrafficComparison.Verdict.TOO_FEW_REQUESTS);
        // Its replicas may have moved to other nodes for good, so a person must be told.
        boolean deserted = emptyStop(leg, step).isPresent();
        Awaiting awaiting = checkpoint.reachedAt() == null
                ? null
                : baked && (leg.needsApproval() || tooFew || deserted) ? Awaiting.APPROVAL : Awaiting.BAKE;
        if (failure.isEmpty()
                && awaiting != null
                && awaiting != passage().awaiting()
                && !(baked && awaiting == Awaiting.BAKE)) {
            log.tell(
                    awaiting == Awaiting.BAKE
                            ? "Baking for " + Wording.duration(leg.bake()) + ": " + leg.description()
                            : whyApproval(leg, deserted));
        }
        set(new DeploymentStatus.Passage(passage().checkpointsPassed(), awaiting, checkpoint, withEarlier(traffic)));
        if (failure.isEmpty() && baked && awaiting == Awaiting.BAKE && there && isHeard(leg, step)) {
            pass("Baked without a fault");
        }
        return failure;
    }

    private static String whyApproval(Itinerary.Leg leg, boolean deserted) {
        if (leg.needsApproval()) {
            return "Awaiting approval: " + leg.description();
        }
        return deserted
                ? "Nothing is on trial any more, where " + leg.description() + ". Waiting for a node, or for approval"
                : "Too few requests to judge by; each version needs " + Judge.LEAST_REQUESTS
                        + ". Waiting for more, or for approval";
    }

    /** For one that has no checkpoint left, perhaps since a look-up has found that nothing changes. */
    void leave() {
        set(new DeploymentStatus.Passage(
                passage().checkpointsPassed(), null, null, passage().traffic()));
    }

    private Checkpoint checkpointOf(Itinerary.Leg leg, boolean there) {
        Checkpoint known = passage().checkpoint();
        Instant now = log.scope().now();
        Instant reachedAt = known != null && known.reachedAt() != null ? known.reachedAt() : there ? now : null;
        return new Checkpoint(
                leg.number(),
                leg.of(),
                leg.description(),
                reachedAt,
                reachedAt == null || leg.bake().isZero() ? null : reachedAt.plus(leg.bake()));
    }

    /**
     * Whether all that may start has come up and made its predecessor go, and all the rest is prepared. What then still waits for
     * a dependency waits for one that is held.
     */
    private static boolean isThere(Step step) {
        Set<Slot> inLine = step.desired().replicas().stream()
                .filter(replica -> Gate.TURN.equals(replica.gate()))
                .map(DesiredReplica::slot)
                .collect(Collectors.toSet());
        return step.diff().groups().stream().allMatch(group -> canGoNoFurther(group, inLine)) && step.isAtRest();
    }

    /** A replica that is down keeps its turn while it waits for a dependency, so those in line behind it wait for that too. */
    private static boolean canGoNoFurther(Group group, Set<Slot> inLine) {
        List<Slot> open = group.slots().stream().filter(Slot::isOpen).toList();
        Predicate<Slot> awaitsADependency = slot -> Gate.ofDependencies(slot).isPresent();
        boolean lineStands = open.stream().anyMatch(awaitsADependency);
        return open.stream()
                .allMatch(slot -> slot.isReady()
                        && (slot.isHeld() || awaitsADependency.test(slot) || (lineStands && inLine.contains(slot))));
    }

    /** Silence is no sign of health. */
    private static boolean isHeard(Itinerary.Leg leg, Step step) {
        return leg.stops().keySet().stream()
                .allMatch(name -> onTrial(name, leg, step)
                        .anyMatch(instance -> !step.fleet().isLost(instance.node())
                                && !step.fleet().isUnheard(instance.node())));
    }

    /** A trial that nothing takes part in would pass whatever the build. */
    private static Optional<Failure> emptyStop(Itinerary.Leg leg, Step step) {
        return leg.stops().entrySet().stream()
                .filter(stop -> onTrial(stop.getKey(), leg, step).findAny().isEmpty())
                .map(stop -> Failure.of(
                        ErrorCode.NO_CAPACITY,
                        "Expected " + stop.getValue().description()
                                + ", and no node that is online can take part in it.",
                        stop.getKey()))
                .findFirst();
    }

    /** Not those of earlier stops, which say nothing of this one. */
    private static Stream<Instance> onTrial(String workload, Itinerary.Leg leg, Step step) {
        return step.diff().group(workload).orElseThrow().slots().stream()
                .filter(slot -> requireNonNull(leg.chosen().get(workload)).contains(slot.replica()))
                .flatMap(slot -> Stream.ofNullable(slot.current()));
    }

    private static Optional<Failure> failureOf(TrafficComparison comparison) {
        TrafficComparison.Figures canary = comparison.canary();
        TrafficComparison.Figures baseline = comparison.baseline();
        String message = switch (comparison.verdict()) {
            case MORE_ERRORS ->
                "Expected the new version to fail no more often than the old one, which failed %d of %d requests, and it failed %d of %d."
                        .formatted(baseline.errors(), baseline.requests(), canary.errors(), canary.requests());
            case SLOWER ->
                "Expected the new version to be about as quick as the old one, with a median of %d ms and a 99th percentile of %d ms, and it has %d ms and %d ms."
                        .formatted(baseline.p50Millis(), baseline.p99Millis(), canary.p50Millis(), canary.p99Millis());
            case TOO_FEW_REQUESTS, NO_WORSE, UNKNOWN -> null;
        };
        return Optional.ofNullable(message)
                .map(text -> Failure.of(ErrorCode.CANARY_FAILED, text, comparison.workload()));
    }

    /** A workload whose trial is over keeps its last figures. */
    private List<TrafficComparison> withEarlier(List<TrafficComparison> traffic) {
        Map<String, TrafficComparison> all = new TreeMap<>();
        Stream.concat(passage().traffic().stream(), traffic.stream())
                .forEach(comparison -> all.put(comparison.workload(), comparison));
        return List.copyOf(all.values());
    }

    private void pass(String why) {
        set(new DeploymentStatus.Passage(
                passage().checkpointsPassed() + 1, null, null, passage().traffic()));
        log.tell(why);
        log.scope().timers().passBy(log.scope().now());
    }

    private DeploymentStatus.Passage passage() {
        return log.get().status().passage();
    }

    private void set(DeploymentStatus.Passage passage) {
        log.update(deployment -> deployment.withStatus(deployment.status().withPassage(passage)));
    }
}
