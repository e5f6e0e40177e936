package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.rollout.Goal.Mode;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.store.Phase;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sees to it that each slot which needs a candidate has exactly one, on a node, and that there are no others. */
final class Staffing {

    private final Goal goal;
    private final Roster roster;
    private final Fleet fleet;
    private final Survey survey;

    private final Swarms swarms;

    Staffing(Goal goal, Roster roster, Fleet fleet, Survey survey) {
        this.goal = goal;
        this.roster = roster;
        this.fleet = fleet;
        this.survey = survey;
        this.swarms = new Swarms(goal, roster, fleet);
    }

    void staff() {
        survey.strays().forEach(this::dismissIfOnItsWay);
        survey.forEachSlot((group, slot) -> {
            slot.others().forEach(this::dismissIfOnItsWay);
            Stream.of(slot.current, slot.candidate).forEach(this::keep);
        });
        Set<List<Object>> lookups = new HashSet<>();
        Map<Slot, Group> unplaced = new LinkedHashMap<>();
        boolean preparingDependent = false;
        for (Group group : survey.groups()) {
            Optional<List<Object>> unpinned = Plans.lookUp(group.workload);
            for (Slot slot : settledFirst(group)) {
                // One instance looks an unpinned source up. The others wait for its digest.
                if (slot.needsCandidate && unpinned.map(lookups::add).orElse(true)) {
                    Instance candidate = staff(group, slot);
                    preparingDependent |= candidate.is(Phase.PREPARE)
                            && !group.workload.getDependsOn().isEmpty();
                    if (candidate.is(Phase.UNPLACED)) {
                        unplaced.put(slot, group);
                    }
                }
            }
        }
        if (preparingDependent || !unplaced.isEmpty()) {
            ReplicaScheduler scheduler = ReplicaScheduler.schedule(goal, survey, roster.environment(), fleet);
            scheduler.misplaced().forEach(this::dismissIfOnItsWay);
            unplaced.forEach((slot, group) -> place(group, slot, scheduler.placementOf(slot)));
        }
    }

    /** A look-up goes to a slot that has begun one, or else to one that has a node. */
    private List<Slot> settledFirst(Group group) {
        return group.slots.stream()
                .sorted(Comparator.comparing((Slot slot) -> slot.candidate == null)
                        .thenComparing(slot -> ReplicaScheduler.needsNewNode(slot, fleet)))
                .toList();
    }

    private void dismissIfOnItsWay(Instance surplus) {
        if (!surplus.isLive() || surplus.hasArrived()) {
            return;
        }
        // A rollback shows the attempt that it undoes. A look-up that found nothing new is not worth a row.
        if (!goal.is(Mode.RESTORE) || !surplus.wasStartedBy(goal.deploymentId())) {
            roster.attribute(surplus, goal.deploymentId(), null);
        }
        roster.retire(surplus);
    }

    private void keep(@Nullable Instance wanted) {
        if (wanted != null && wanted.is(Phase.WITHDRAWN)) {
            roster.reinstate(wanted);
        }
    }

    private Instance staff(Group group, Slot slot) {
        Instance candidate = slot.candidate != null ? slot.candidate : recruit(group, slot);
        slot.candidate = candidate;
        Role role = goal.startedRole();
        // Moving an instance off a node is no part of the deployment that happens to be running.
        if (slot.isOpen()
                && role != null
                && !(candidate.belongsTo(goal.deploymentId()) && candidate.stored.getRole() == role)) {
            roster.attribute(candidate, goal.deploymentId(), role);
            if (candidate.is(Phase.UNPLACED)) {
                candidate.stored.setSince(roster.now());
            }
        }
        return candidate;
    }

    private Instance recruit(Group group, Slot slot) {
        Instance candidate = roster.create(group.workload, group.fingerprint, slot.replica, slot.requiredNode);
        if (slot.requiredNode == null) {
            slot.members.stream()
                    .filter(member -> member.stored.getRetryAt() != null)
                    .forEach(failed -> roster.avoid(candidate, failed.nodesTried()));
        }
        return candidate;
    }

    private void place(Group group, Slot slot, Placement placement) {
        Instance candidate = Objects.requireNonNull(slot.candidate);
        candidate.stored.setNode(slot.requiredNode);
        candidate.addressConflict = null;
        if (placement instanceof Placement.On on) {
            String node = on.node();
            roster.prepare(
                    candidate,
                    node,
                    group.workload,
                    swarms.peers(group.workload, node),
                    swarms.holders(group.workload, node));
            if (canStartAtOnce(group, slot)) {
                roster.run(candidate, Map.of(), Map.of(), Map.of());
            }
        } else if (placement instanceof Placement.Waiting waiting) {
            awaitNode(candidate, waiting.reason());
        } else if (placement instanceof Placement.Conflict found) {
            candidate.addressConflict = found.conflict();
            awaitNode(candidate, found.conflict().message());
        }
    }

    private void awaitNode(Instance candidate, String reason) {
        candidate.waitingFor = "waiting for a node: " + reason;
        boolean mayAskAgain = !goal.is(Mode.FORWARD) || !Patience.hasWaitedTooLongForRoom(candidate, roster.now());
        if (mayAskAgain
                && !roster.now().isBefore(candidate.stored.getRefusedAt().plus(Patience.REFUSALS_LAST))) {
            candidate.stored.setRefusedBy(List.of());
        }
    }

    /** A service that replaces nothing and needs nothing has no reason to report back between unpacking and starting. */
    private static boolean canStartAtOnce(Group group, Slot slot) {
        return slot.members.stream().noneMatch(member -> member.stored.getRan())
                && !Plans.isJob(group.workload)
                && group.workload.getDependsOn().isEmpty()
                && Plans.publishedPorts(group.workload).isEmpty()
                && !Plans.hasVolumes(group.workload);
    }
}
