package dev.slipway.orchestrator.projection;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.reconcile.Weights;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.InstanceStatus;
import dev.slipway.orchestrator.status.Role;
import dev.slipway.orchestrator.status.Stage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Instances as users see them. */
public final class Rows {

    private static final int MAX_MESSAGE = 300;
    private static final Comparator<InstanceStatus> NEWEST_FIRST = Comparator.comparing(InstanceStatus::workload)
            .thenComparingInt(InstanceStatus::replica)
            .thenComparing(InstanceStatus::generation, Comparator.nullsFirst(Comparator.reverseOrder()));

    private final Map<String, Definition> inForce = new HashMap<>();

    /** By generation, the weights of those that are fit for traffic. */
    private final Map<Long, Integer> shares = new HashMap<>();

    private final long version;
    private final Map<Long, String> waits;
    private final Fleet fleet;

    /** @param waits by generation, what the orchestrator makes an instance wait for */
    public Rows(
            Target inForce,
            long version,
            Map<Long, String> waits,
            Weights weights,
            Environment environment,
            Fleet fleet) {
        environment.instances().stream()
                .filter(instance -> instance.is(Phase.RUN) && instance.isHealthy() && !fleet.isLost(instance.node()))
                .collect(Collectors.groupingBy(Instance::workload))
                .values()
                .forEach(sharing -> {
                    ToIntFunction<Instance> weight = weights.among(sharing);
                    sharing.forEach(instance -> shares.put(instance.generation(), weight.applyAsInt(instance)));
                });
        inForce.definitions()
                .forEach(definition -> this.inForce.put(definition.workload().name(), definition));
        this.version = version;
        this.waits = waits;
        this.fleet = fleet;
    }

    /** A row for each replica: the deployment's own attempt if it makes one, and one more if that is rolled back. */
    public List<InstanceStatus> ofDeployment(String id, InstanceDiff diff, Environment environment) {
        List<InstanceStatus> rows = new ArrayList<>();
        diff.slots().forEach(slot -> {
            boolean movable = slot.workload().isMovable();
            List<Instance> started = slot.members().stream()
                    .filter(member -> member.wasStartedBy(id))
                    .toList();
            started.forEach(instance -> rows.add(row(instance, instance.owner().role(), movable)));
            if (started.isEmpty() && slot.current() != null) {
                rows.add(row(slot.current(), Role.KEPT, movable));
            } else if (started.isEmpty()
                    && slot.isOpen()
                    && slot.workload().unpinnedSource().isPresent()) {
                rows.add(new InstanceStatus(
                        slot.workload().name(),
                        slot.replica(),
                        slot.requiredNode(),
                        null,
                        Role.NEW,
                        null,
                        movable,
                        slot.workload().isJob(),
                        Stage.QUEUED,
                        "waiting for the artifact's digest",
                        null,
                        false,
                        false,
                        1,
                        InstanceStatus.Facts.NONE));
            }
        });
        for (Instance stray : diff.strays()) {
            if (stray.wasStartedBy(id)) {
                rows.add(row(stray, stray.owner().role(), false));
            } else if (stray.isUp() || stray.wasStoppedBy(id)) {
                rows.add(row(stray, Role.REMOVED, false));
            }
        }
        environment.oneOffs().stream()
                .filter(errand -> errand.belongsTo(id))
                .forEach(errand -> rows.add(row(errand, Role.NEW, false)));
        rows.sort(NEWEST_FIRST);
        return rows;
    }

    /**
     * All that is on a node or waits for one, jobs that have run, and failures that still stand.
     *
     * @param aimedAt the plan of a running deployment
     */
    List<InstanceStatus> ofEnvironment(Environment environment, Plan aimedAt) {
        Map<String, Boolean> movable = new HashMap<>();
        inForce.forEach(
                (name, definition) -> movable.put(name, definition.workload().isMovable()));
        aimedAt.workloads().forEach(workload -> movable.put(workload.name(), workload.isMovable()));
        return environment.instances().stream()
                .filter(instance -> instance.isLive()
                        || instance.run().completed()
                        || instance.setbacks().retryAt() != null
                        || (instance.occupiesNode() && !instance.spec().purge() && !fleet.isTimedOut(instance.node())))
                .map(instance -> row(instance, null, movable.getOrDefault(instance.workload(), false)))
                .sorted(NEWEST_FIRST)
                .toList();
    }

    private InstanceStatus row(Instance instance, @Nullable Role role, boolean movable) {
        // One that has failed its deployment may serve on until its predecessor is back.
        Failure failure = instance.isUp() ? null : instance.failure();
        int weight = shares.getOrDefault(instance.generation(), 0);
        boolean gone = instance.is(Phase.ENDED) || failure != null;
        boolean lost = !gone && fleet.isLost(instance.node());
        return new InstanceStatus(
                instance.workload(),
                instance.replica(),
                instance.node(),
                instance.generation(),
                role,
                versionOf(instance),
                movable,
                instance.spec().job(),
                failure != null ? Stage.FAILED : stage(instance),
                Optional.ofNullable(failure != null ? failure.message() : message(instance, lost))
                        .map(message -> Wording.shorten(message, MAX_MESSAGE))
                        .orElse(null),
                failure != null ? failure.code() : instance.lacksVolume() ? ErrorCode.VOLUME_MISSING : null,
                lost ? null : instance.isHealthy(),
                weight > 0,
                Math.max(1, weight),
                facts(instance, gone));
    }

    private @Nullable Long versionOf(Instance instance) {
        Definition definition = inForce.get(instance.workload());
        Long last = instance.spec().version();
        return definition != null && instance.isOf(definition)
                ? Long.valueOf(version)
                : last == null || last == 0 ? null : last;
    }

    private static InstanceStatus.Facts facts(Instance instance, boolean gone) {
        Report report = instance.report();
        return report == null
                ? InstanceStatus.Facts.NONE
                : new InstanceStatus.Facts(
                        gone ? null : report.progress(),
                        gone ? Map.of() : report.addresses(),
                        report.sha256(),
                        report.content().delta(),
                        report.vitals().restarts(),
                        report.vitals().lastExit(),
                        instance.isCrashLooping());
    }

    private static Stage stage(Instance instance) {
        if (instance.is(Phase.ENDED)) {
            return instance.run().completed() ? Stage.COMPLETED : Stage.STOPPED;
        }
        return instance.report() == null ? Stage.QUEUED : instance.report().stage();
    }

    private @Nullable String message(Instance instance, boolean lost) {
        String wait = waits.get(instance.generation());
        if (wait != null && instance.isLive() && !instance.lacksVolume() && (instance.is(Phase.UNPLACED) || !lost)) {
            return wait;
        } else if (lost) {
            return "node " + instance.node() + " is lost";
        } else if (instance.is(Phase.WITHDRAWN)) {
            return "withdrawn, and about to stop";
        } else if (instance.run().completed() && !instance.run().ran() && instance.report() != null) {
            return "verified; it runs on its schedule";
        } else if (instance.report() != null) {
            return instance.report().message();
        } else if (instance.run().completed()) {
            return "not run again by a rollback";
        }
        return instance.isAssigned() ? "waiting for node " + instance.node() + " to answer" : null;
    }
}
