package dev.slipway.orchestrator.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Owner;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.Role;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The actions of one reconciliation so far. It numbers new instances, and stops none twice. */
final class Steps {

    private final @Nullable String deploymentId;
    private final Instant now;
    private final Environment environment;
    private final Fleet fleet;
    private final List<Action> actions = new ArrayList<>();
    private final Map<Long, String> waits = new HashMap<>();
    private final Set<Long> stopped = new HashSet<>();
    private final Set<Long> proxied;
    private long nextGeneration;

    Steps(DesiredState desired, Environment environment, Fleet fleet) {
        this.deploymentId = desired.deploymentId();
        this.now = environment.now();
        this.environment = environment;
        this.fleet = fleet;
        this.nextGeneration = environment.nextGeneration();
        this.proxied = environment.proxies().stream()
                .filter(proxy -> !fleet.isLost(proxy.node()))
                .flatMap(proxy -> proxy.using().stream())
                .collect(Collectors.toSet());
    }

    void add(Action action) {
        actions.add(action);
    }

    void explain(Instance instance, String wait) {
        waits.put(instance.generation(), wait);
    }

    /** The slot's, or else a new one, as it is once it has its owner. */
    Instance candidateFor(DesiredReplica replica) {
        Slot slot = replica.slot();
        Owner owner = replica.terms().owner();
        Instance candidate = slot.candidate();
        if (candidate == null) {
            return create(
                    unplaced(slot, requireNonNullElse(owner, Owner.NOBODY)).avoiding(slot.nodesToAvoid(), now));
        } else if (owner == null || owner.equals(candidate.owner()) || isStopped(candidate)) {
            return candidate;
        }
        add(new Action.Attribute(candidate.generation(), owner));
        // Also for one that has a node, which may yet refuse it.
        add(new Action.CountWaitFrom(candidate.generation(), now));
        return candidate.withOwner(owner).withSince(now);
    }

    /** The attempt is hidden. If its node refused it, its successor goes on with the wait that it had before. */
    void placeAgain(Slot slot, Instance refused) {
        Instance next = unplaced(slot, refused.owner());
        create(
                refused.failure() == null
                        ? next
                        : next.avoiding(refused.nodesTried(), now).withSince(now.minus(waitOf(refused))));
        add(new Action.Attribute(refused.generation(), refused.owner().hidden()));
        retire(refused);
    }

    void fail(Instance candidate, Failure fault, @Nullable Instant retryAt) {
        add(new Action.Fail(candidate.generation(), fault, retryAt));
        retire(candidate);
    }

    /** For one that never came up. */
    void dismiss(Instance surplus, boolean shown) {
        if (!shown) {
            add(new Action.Attribute(surplus.generation(), new Owner(deploymentId, null)));
        }
        retire(surplus);
    }

    /** Traffic gets the grace period to move away. */
    void stop(Instance old) {
        if (!old.is(Phase.RUN) || isStopped(old)) {
            return;
        }
        if (!old.wasStartedBy(deploymentId)) {
            add(new Action.Attribute(old.generation(), new Owner(deploymentId, Role.REMOVED)));
        }
        if (old.addresses().isEmpty() || (old.spec().grace().isZero() && !isProxied(old)) || fleet.isLost(old.node())) {
            retire(old);
        } else {
            stopped.add(old.generation());
            add(new Action.Withdraw(old.generation()));
        }
    }

    void retire(Instance instance) {
        stopped.add(instance.generation());
        add(new Action.Retire(instance.generation()));
    }

    /** Whether a proxy that can be heard from may still be sending to it. */
    boolean isProxied(Instance instance) {
        return proxied.contains(instance.generation());
    }

    boolean isStopped(Instance instance) {
        return stopped.contains(instance.generation());
    }

    Reconciliation result() {
        return new Reconciliation(actions, waits, null);
    }

    /** Nothing else is set in motion for a deployment that is about to be undone. What it has created is shown. */
    Reconciliation onlyFailing(Instance candidate, Failure fault) {
        actions.removeIf(action -> !(action instanceof Action.Create
                || (action instanceof Action.Attribute attribute && attribute.generation() == candidate.generation())));
        fail(candidate, fault, null);
        return new Reconciliation(actions, Map.of(), fault);
    }

    /** For a node. The time that it has spent on one, perhaps downloading for an hour, is no part of that. */
    private Duration waitOf(Instance placed) {
        return environment
                .generationOf(placed)
                .map(generation -> generation.origin().assignedAt())
                .filter(placed.since()::isBefore)
                .map(assignedAt -> Duration.between(placed.since(), assignedAt))
                .orElse(Duration.ZERO);
    }

    private Instance unplaced(Slot slot, Owner owner) {
        return Instance.unplaced(nextGeneration, slot.definition(), slot.replica(), slot.requiredNode(), owner, now);
    }

    private Instance create(Instance instance) {
        nextGeneration++;
        add(new Action.Create(instance));
        return instance;
    }
}
