package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.rollout.Goal.Mode;
import dev.slipway.orchestrator.rollout.Slot.State;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.store.Phase;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Starts prepared candidates and stops what they replace. The new one starts first, unless it needs the old one's
 * volume or published port.
 */
final class Handover {

    private final Goal goal;
    private final Roster roster;
    private final Fleet fleet;
    private final Survey survey;

    /** Unwanted instances that may still hold a published port, by node. */
    private final Map<String, List<Instance>> portHolders = new HashMap<>();

    private final List<Instance> purges = new ArrayList<>();

    /** Addresses that instances on their way out were given, and go on using until they have stopped. */
    private final Set<Upstream> stillUsed = new HashSet<>();

    Handover(Goal goal, Roster roster, Fleet fleet, Survey survey) {
        this.goal = goal;
        this.roster = roster;
        this.fleet = fleet;
        this.survey = survey;
    }

    static boolean isInTheWay(Instance old, Instance candidate) {
        if (!old.occupiesNode() || !Objects.equals(old.node(), candidate.node())) {
            return false;
        }
        boolean sameInstance = old.workload().equals(candidate.workload()) && old.replica() == candidate.replica();
        return (sameInstance && !Collections.disjoint(old.stored.getVolumes(), candidate.stored.getVolumes()))
                || !Collections.disjoint(old.stored.getPublishedPorts(), candidate.stored.getPublishedPorts());
    }

    void advance() {
        survey.forEachSlot(this::completeUpstreams);
        takeStock();
        if (goal.is(Mode.FORWARD) && !isEverythingPrepared()) {
            survey.groups().forEach(this::holdBack);
        } else if (!mustAwaitLostNodes()) {
            for (Group group : survey.groups()) {
                start(group);
                group.slots.forEach(this::stopReplaced);
            }
            // What is only being removed goes last, so that a failure before then has less to put back.
            if (!goal.is(Mode.FORWARD) || !survey.has(State.OPEN)) {
                survey.strays().stream().filter(stray -> !isStillUsed(stray)).forEach(this::stop);
            }
        }
    }

    /** The guest runs on. Its node needs them to open the way at its next boot. */
    private void completeUpstreams(Group group, Slot slot) {
        Stream.concat(Stream.ofNullable(slot.current), Stream.ofNullable(slot.candidate))
                .filter(group::lacksUpstreams)
                .forEach(guest -> {
                    Map<String, Map<String, String>> upstreams = group.upstreamsFor(guest.placedNode());
                    upstreams.putAll(guest.stored.getUpstreams());
                    if (!upstreams.equals(guest.stored.getUpstreams())) {
                        roster.setUpstreams(guest, upstreams);
                    }
                });
    }

    private boolean isEverythingPrepared() {
        return survey.groups().stream()
                .flatMap(group -> group.slots.stream())
                .filter(Slot::isOpen)
                .allMatch(slot -> slot.candidate != null && slot.candidate.isPrepared());
    }

    /** A deletion touches nothing until every node can confirm, so that it does not fail half done. */
    private boolean mustAwaitLostNodes() {
        return goal.awaitsLostNodes()
                && roster.all().stream().anyMatch(instance -> instance.occupiesNode() && fleet.isLost(instance.node()));
    }

    private void takeStock() {
        roster.all().stream().filter(instance -> instance.stored.getPurge()).forEach(purges::add);
        survey.strays().forEach(this::notePorts);
        survey.strays().forEach(this::noteUpstreams);
        survey.forEachSlot((group, slot) -> {
            slot.others().forEach(this::notePorts);
            // A rollback must end, so it keeps nothing alive for an instance that it cannot replace.
            boolean stuck = goal.is(Mode.RESTORE) && (slot.state == State.GIVEN_UP || slot.state == State.EXCUSED);
            slot.others().filter(old -> !stuck || !old.is(Phase.RUN)).forEach(this::noteUpstreams);
            if (slot.current != null && group.awaited() != null && !group.isGivenUp()) {
                noteUpstreams(slot.current);
            }
        });
    }

    private void notePorts(Instance instance) {
        if (instance.occupiesNode() && !instance.stored.getPublishedPorts().isEmpty()) {
            portHolders
                    .computeIfAbsent(instance.placedNode(), node -> new ArrayList<>())
                    .add(instance);
        }
    }

    private void noteUpstreams(Instance instance) {
        if (instance.occupiesNode() && !Patience.isOutOfReach(instance, fleet)) {
            instance.stored
                    .getUpstreams()
                    .forEach((workload, addresses) -> stillUsed.add(new Upstream(workload, addresses)));
        }
    }

    private boolean isStillUsed(Instance instance) {
        return stillUsed.contains(new Upstream(instance.workload(), instance.addresses()));
    }

    private static boolean isReady(Slot slot) {
        return slot.needsCandidate
                && slot.candidate != null
                && slot.candidate.is(Phase.PREPARE)
                && slot.candidate.isPrepared();
    }

    /** Only an unchanged instance that moves off its node goes ahead of another workload's long download. */
    private void holdBack(Group group) {
        for (Slot slot : group.slots) {
            if (isReady(slot)
                    && !slot.isOpen()
                    && group.awaited() == null
                    && !group.lacksAddressOn(
                            Objects.requireNonNull(slot.candidate).placedNode())
                    && inTheWayOf(slot).isEmpty()) {
                run(group, slot);
            } else if (isReady(slot)) {
                Objects.requireNonNull(slot.candidate).waitingFor = "waiting until every artifact is in place";
            }
        }
    }

    private void start(Group group) {
        Integer batch = group.workload.getUpdate().getBatch();
        long turns = (batch != null ? batch : (group.slots.size() + 3) / 4)
                - group.slots.stream().filter(this::isChangingOver).count();
        Group awaited = group.awaited();
        for (Slot slot : group.slots) {
            if (!isReady(slot)) {
                continue;
            }
            Instance candidate = Objects.requireNonNull(slot.candidate);
            boolean needsTurn = !isChangingOver(slot) && slot.members.stream().anyMatch(this::isUp);
            List<Instance> inTheWay = inTheWayOf(slot);
            if (awaited != null) {
                candidate.waitingFor = "waiting for " + awaited.name();
            } else if (group.lacksAddressOn(candidate.placedNode())) {
                // The scheduler has left it here because a dependency is on its way to a node that this one can use.
                candidate.waitingFor = "waiting for an address that its node can use";
            } else if (needsTurn && turns <= 0) {
                candidate.waitingFor = "waiting for its turn";
            } else {
                turns -= needsTurn ? 1 : 0;
                if (inTheWay.isEmpty()) {
                    run(group, slot);
                } else {
                    candidate.waitingFor = "waiting for the old instance to stop";
                    inTheWay.forEach(this::stop);
                }
            }
        }
    }

    private List<Instance> inTheWayOf(Slot slot) {
        Instance candidate = Objects.requireNonNull(slot.candidate);
        List<Instance> suspects = new ArrayList<>(slot.others().toList());
        suspects.addAll(purges);
        suspects.addAll(portHolders.getOrDefault(candidate.placedNode(), List.of()));
        return suspects.stream().filter(old -> isInTheWay(old, candidate)).toList();
    }

    private boolean isUp(Instance instance) {
        return instance.isRunning() && instance.hasArrived() && !fleet.isLost(instance.node());
    }

    /** From the first step of a replacement until the old instance is gone, or only lingers for its dependents. */
    private boolean isChangingOver(Slot slot) {
        Instance candidate = slot.candidate;
        if (candidate != null
                && !fleet.isLost(candidate.node())
                && (candidate.isRunning()
                        || (isReady(slot) && slot.members.stream().noneMatch(this::isUp)))) {
            return true;
        }
        return slot.others()
                .filter(old -> old.wasEstablished() && old.occupiesNode() && !Patience.isOutOfReach(old, fleet))
                .anyMatch(old -> !old.is(Phase.RUN) || (slot.current != null && !isStillUsed(old)));
    }

    private void run(Group group, Slot slot) {
        Instance candidate = Objects.requireNonNull(slot.candidate);
        String node = candidate.placedNode();
        roster.run(candidate, group.upstreamsFor(node), group.upstreamNodesFor(node), portsToInherit(slot, candidate));
    }

    /** A successor that takes the same ports spares its dependents a restart. */
    private static Map<String, Integer> portsToInherit(Slot slot, Instance candidate) {
        Instance predecessor = slot.predecessor();
        Map<String, Integer> ports = new HashMap<>();
        if (predecessor != null
                && predecessor.is(Phase.ENDED)
                && candidate.placedNode().equals(predecessor.node())) {
            predecessor
                    .addresses()
                    .forEach((name, address) ->
                            ports.put(name, Integer.valueOf(address.substring(address.lastIndexOf(':') + 1))));
        }
        return ports;
    }

    private void stopReplaced(Slot slot) {
        if (slot.state == State.FILLED) {
            slot.others().filter(old -> !isStillUsed(old)).forEach(this::stop);
        } else if (goal.is(Mode.RESTORE) && !slot.isOpen()) {
            slot.others()
                    .filter(old -> old.wasStartedBy(goal.deploymentId()) && !isStillUsed(old))
                    .forEach(this::stop);
        }
    }

    private void stop(Instance old) {
        if (!old.is(Phase.RUN)) {
            return;
        }
        if (!old.wasStartedBy(goal.deploymentId())) {
            roster.attribute(old, goal.deploymentId(), Role.REMOVED);
        }
        if (old.addresses().isEmpty() || old.stored.getGraceMillis() == 0 || fleet.isLost(old.node())) {
            roster.retire(old);
        } else {
            roster.withdraw(old);
        }
    }

    private record Upstream(String workload, Map<String, String> addresses) {}
}
