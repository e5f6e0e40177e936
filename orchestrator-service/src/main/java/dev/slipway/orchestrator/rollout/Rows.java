package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.definition.Wording;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.rollout.Goal.Mode;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.store.Phase;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Instances as users see them. */
final class Rows {

    private static final int MAX_MESSAGE = 300;

    private static final Comparator<InstanceStatus> NEWEST_FIRST = Comparator.comparing(InstanceStatus::getWorkload)
            .thenComparingInt(InstanceStatus::getReplica)
            .thenComparing(InstanceStatus::getGeneration, Comparator.nullsFirst(Comparator.reverseOrder()));

    private Rows() {}

    /** A row for each replica: the deployment's own attempt if it makes one, and one more if that is rolled back. */
    static List<InstanceStatus> ofDeployment(Goal goal, Survey survey, Fleet fleet) {
        List<InstanceStatus> rows = new ArrayList<>();
        survey.forEachSlot((group, slot) -> {
            List<Instance> started = slot.members.stream()
                    .filter(member -> member.wasStartedBy(goal.deploymentId()))
                    .toList();
            started.forEach(instance ->
                    rows.add(row(instance, instance.stored.getRole(), Plans.isMovable(group.workload), fleet)));
            if (started.isEmpty() && slot.current != null) {
                rows.add(row(slot.current, Role.KEPT, Plans.isMovable(group.workload), fleet));
            } else if (started.isEmpty() && slot.isOpen() && goal.is(Mode.FORWARD)) {
                rows.add(awaitingDigest(group, slot));
            }
        });
        for (Instance stray : survey.strays()) {
            boolean removed = stray.hasArrived()
                    || (stray.belongsTo(goal.deploymentId()) && stray.stored.getRole() == Role.REMOVED);
            if (stray.wasStartedBy(goal.deploymentId())) {
                rows.add(row(stray, stray.stored.getRole(), false, fleet));
            } else if (removed && !stray.stored.getCompleted()) {
                rows.add(row(stray, Role.REMOVED, false, fleet));
            }
        }
        rows.sort(NEWEST_FIRST);
        return rows;
    }

    /** All that is on a node or waits for one, jobs that have completed, and failures that still stand. */
    static List<InstanceStatus> ofEnvironment(List<Instance> instances, Map<String, Boolean> movable, Fleet fleet) {
        return instances.stream()
                .filter(instance -> instance.isLive()
                        || instance.stored.getCompleted()
                        || instance.stored.getRetryAt() != null
                        || (instance.occupiesNode()
                                && !instance.stored.getPurge()
                                && !fleet.isTimedOut(instance.node())))
                .map(instance -> row(instance, null, movable.getOrDefault(instance.workload(), false), fleet))
                .sorted(NEWEST_FIRST)
                .toList();
    }

    private static InstanceStatus row(Instance instance, @Nullable Role role, boolean movable, Fleet fleet) {
        boolean gone = instance.is(Phase.ENDED) || instance.stored.getFailure() != null;
        boolean lost = !gone && fleet.isLost(instance.node());
        StageEvent report = instance.stored.getReport();
        return new InstanceStatus(
                instance.workload(),
                instance.replica(),
                instance.node(),
                stage(instance),
                report == null || gone ? null : report.getProgress(),
                gone ? Map.of() : instance.addresses(),
                report == null ? null : report.getSha256(),
                report == null ? 0 : report.getRestarts(),
                instance.generation(),
                shorten(message(instance, lost)),
                lost ? null : instance.isHealthy(),
                instance.is(Phase.RUN) && instance.isHealthy() && !lost,
                movable,
                role,
                errorCode(instance),
                null,
                false,
                null);
    }

    private static @Nullable ErrorCode errorCode(Instance instance) {
        Failure failure = instance.stored.getFailure();
        if (failure != null) {
            return failure.getCode();
        }
        return instance.lacksVolume() ? ErrorCode.VOLUME_MISSING : null;
    }

    private static Stage stage(Instance instance) {
        if (instance.stored.getFailure() != null) {
            return Stage.FAILED;
        }
        if (instance.is(Phase.ENDED)) {
            return instance.stored.getCompleted() ? Stage.COMPLETED : Stage.STOPPED;
        }
        return instance.report().map(StageEvent::getStage).orElse(Stage.QUEUED);
    }

    private static @Nullable String message(Instance instance, boolean lost) {
        Failure failure = instance.stored.getFailure();
        if (failure != null) {
            return failure.getMessage();
        } else if (instance.waitingFor != null
                && !instance.is(Phase.ENDED)
                && !instance.lacksVolume()
                && (instance.is(Phase.UNPLACED) || !lost)) {
            return instance.waitingFor;
        } else if (lost) {
            return "node " + instance.node() + " is lost";
        } else if (instance.is(Phase.WITHDRAWN)) {
            return "withdrawn, and about to stop";
        } else if (instance.isAssigned() && instance.report().isEmpty()) {
            return "waiting for node " + instance.node() + " to answer";
        }
        return instance.report().map(StageEvent::getMessage).orElse(null);
    }

    private static InstanceStatus awaitingDigest(Group group, Slot slot) {
        return InstanceStatus.newBuilder()
                .setWorkload(group.name())
                .setReplica(slot.replica)
                .setNode(slot.requiredNode)
                .setStage(Stage.QUEUED)
                .setMessage("waiting for the artifact's digest")
                .setHealthy(false)
                .setMovable(Plans.isMovable(group.workload))
                .setRole(Role.NEW)
                .build();
    }

    private static @Nullable String shorten(@Nullable String message) {
        return message == null ? null : Wording.shorten(message, MAX_MESSAGE);
    }
}
