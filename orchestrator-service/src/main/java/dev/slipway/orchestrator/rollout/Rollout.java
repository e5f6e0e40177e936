package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Fields;
import dev.slipway.orchestrator.definition.Pins;
import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.rollout.Goal.Mode;
import dev.slipway.orchestrator.rollout.Slot.State;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.VolumeStatus;
import dev.slipway.schemas.store.Phase;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One pass: takes every step towards the goal that is safe now. It remembers nothing of earlier passes but the
 * instances themselves, so it can start from any mixture of versions, and the goal may change between any two passes.
 */
public final class Rollout {

    /** Each round makes moves that no later one undoes, so this is only reached by a bug. */
    private static final int MAX_ROUNDS = 1000;

    private final Goal goal;
    private final Roster roster;
    private final Fleet fleet;
    private Survey survey;
    private @Nullable Failure failure;
    private boolean pinnedAnything;

    private Rollout(Goal goal, Roster roster, Fleet fleet) {
        this.goal = goal;
        this.roster = roster;
        this.fleet = fleet;
        forgetVanishedNodes();
        roster.all().stream()
                .filter(instance -> instance.is(Phase.RETIRED) && instance.isFailedPurge())
                .forEach(roster::giveUpPurge);
        pinDigests();
        confirmPins();
        this.survey = new Survey(goal, roster, fleet);
    }

    public static Rollout pass(Goal goal, Roster roster, Fleet fleet) {
        var rollout = new Rollout(goal, roster, fleet);
        rollout.converge();
        return rollout;
    }

    /** The fault that ends the deployment. Only a FORWARD goal has one. */
    public Optional<Failure> failure() {
        return Optional.ofNullable(failure);
    }

    /** Whether the goal's plan has gained a digest or had one confirmed, and so must be saved. */
    public boolean pinnedAnything() {
        return pinnedAnything;
    }

    /** Whether nothing is left to do but to hear from nodes that are out of reach. */
    public boolean isSettled() {
        if (survey.has(State.OPEN) || survey.strays().stream().anyMatch(Instance::isLive)) {
            return false;
        }
        boolean replacedOneRuns = survey.groups().stream()
                .flatMap(group -> group.slots.stream())
                .anyMatch(slot -> slot.state == State.FILLED && slot.others().anyMatch(Instance::isLive));
        return !replacedOneRuns && roster.all().stream().noneMatch(this::isStopping);
    }

    public RollbackOutcome rollbackOutcome() {
        boolean lacking = survey.groups().stream()
                .flatMap(group -> group.slots.stream().filter(slot -> !Plans.isJob(group.workload)))
                .anyMatch(slot -> slot.state == State.GIVEN_UP
                        || (slot.state == State.EXCUSED
                                && slot.members.stream()
                                        .anyMatch(member -> member.belongsTo(goal.deploymentId())
                                                && member.stored.getRole() == Role.REMOVED)));
        if (lacking || purgeFailure().isPresent()) {
            return RollbackOutcome.INCOMPLETE;
        }
        boolean restored = roster.all().stream()
                .anyMatch(instance ->
                        instance.belongsTo(goal.deploymentId()) && instance.stored.getRole() == Role.RESTORED);
        return restored ? RollbackOutcome.RESTORED : RollbackOutcome.NOT_NEEDED;
    }

    /** Nodes that have not confirmed what this deployment asked of them, or that a deletion leaves anything on. */
    public List<String> unconfirmedNodes() {
        return roster.all().stream()
                .filter(instance -> instance.isAwaited() && Patience.isOutOfReach(instance, fleet))
                .filter(instance -> instance.belongsTo(goal.deploymentId())
                        || goal.plan().getWorkloads().isEmpty())
                .map(Instance::placedNode)
                .distinct()
                .sorted()
                .toList();
    }

    /** The deployment's instances. */
    public List<InstanceStatus> rows() {
        return Rows.ofDeployment(goal, survey, fleet);
    }

    public Optional<Instant> nextLook() {
        return roster.all().stream()
                .flatMap(instance -> Patience.nextLook(instance, fleet, roster.now()).stream())
                .min(Instant::compareTo);
    }

    /** Whether a change of any node matters, not only of those that it has instances on. */
    public boolean watchesWholeFleet() {
        return goal.plan().getWorkloads().stream().anyMatch(Workload::getEveryNode)
                || roster.all().stream().anyMatch(instance -> instance.is(Phase.UNPLACED));
    }

    /**
     * Has the nodes delete some of what the goal does not name, and returns that. Call it again once they have done so,
     * since stacks go one workload at a time.
     */
    public List<VolumeStatus> purgeUnused() {
        return new Purges(goal, roster, fleet).purgeUnused();
    }

    /** The same for the stacks that the deployment which is being undone did not finish creating. */
    public List<VolumeStatus> purgeUnfinishedStacks() {
        return new Purges(goal, roster, fleet).purgeUnfinishedStacks();
    }

    /** Whether a node that is in reach has yet to confirm a purge. */
    public boolean isPurging() {
        return roster.all().stream().anyMatch(instance -> instance.stored.getPurge() && isStopping(instance));
    }

    /** Why a stack that this deployment should have deleted is still there. */
    public Optional<Failure> purgeFailure() {
        return new Purges(goal, roster, fleet).failure();
    }

    /** Forgets instances that have ended. A deployment needs them until it ends, to show them and to undo it. */
    public void tidy() {
        Set<Instance> remembered = new HashSet<>();
        survey.forEachSlot((group, slot) -> slot.members.stream()
                .filter(member -> member.equals(slot.current) || group.forbidsRetry(member))
                .forEach(remembered::add));
        roster.all().stream()
                .filter(instance -> instance.is(Phase.ENDED) && !remembered.contains(instance))
                .forEach(roster::drop);
    }

    private void converge() {
        roster.all().forEach(instance -> Patience.askAgain(instance, roster, fleet));
        for (int round = 0; round < MAX_ROUNDS; round++) {
            int before = roster.moves();
            step(before);
            if (failure != null || roster.moves() == before) {
                return;
            }
            survey = new Survey(goal, roster, fleet);
        }
        throw new IllegalStateException("the rollout of " + roster.environment() + " does not come to rest");
    }

    /** Stops at the first part that moves anything, since the survey is then out of date. */
    private void step(int moves) {
        roster.all().forEach(instance -> instance.waitingFor = null);
        new Staffing(goal, roster, fleet, survey).staff();
        if (roster.moves() == moves) {
            failure = new Faults(goal, roster, fleet).review(survey).orElse(null);
        }
        if (roster.moves() == moves && failure == null) {
            new Handover(goal, roster, fleet, survey).advance();
            roster.all().stream()
                    .filter(instance ->
                            instance.is(Phase.WITHDRAWN) && !roster.now().isBefore(Patience.endOfGrace(instance)))
                    .forEach(roster::retire);
        }
    }

    private boolean isStopping(Instance instance) {
        boolean awaited =
                !Patience.isOutOfReach(instance, fleet) || (goal.awaitsLostNodes() && instance.occupiesNode());
        return instance.is(Phase.WITHDRAWN) || (instance.is(Phase.RETIRED) && awaited);
    }

    /** Their volumes stay on the books, and hold their instances' places, unless they were abandoned. */
    private void forgetVanishedNodes() {
        for (Instance instance : roster.all()) {
            if ((instance.isAssigned() || instance.is(Phase.RETIRED))
                    && fleet.find(instance.node()).isEmpty()) {
                roster.drop(instance);
            }
        }
    }

    /** A prepared instance shows that the environment may have the content. A digest is reported sooner than that. */
    private void confirmPins() {
        if (!goal.is(Mode.FORWARD)) {
            return;
        }
        Set<List<String>> prepared = roster.all().stream()
                .filter(instance -> instance.stored.getSha256() != null && instance.mayServe() && instance.isPrepared())
                .map(instance -> List.of(instance.workload(), instance.stored.getFingerprint()))
                .collect(Collectors.toSet());
        goal.plan().getWorkloads().replaceAll(workload -> {
            boolean shown = !Pins.isConfirmed(workload)
                    && prepared.contains(List.of(workload.getName(), Fields.fingerprint(workload)));
            pinnedAnything |= shown;
            return shown ? Pins.confirmed(workload) : workload;
        });
    }

    /** Gives the digest that one node found to every workload that names the same place. */
    private void pinDigests() {
        if (!goal.is(Mode.FORWARD)) {
            return;
        }
        List<Workload> workloads = goal.plan().getWorkloads();
        for (Instance instance : roster.all()) {
            String found = instance.report().map(StageEvent::getSha256).orElse(null);
            if (found == null || instance.stored.getSha256() != null || !instance.wasStartedBy(goal.deploymentId())) {
                continue;
            }
            Workload asked = Objects.requireNonNull(Plans.byName(goal.plan()).get(instance.workload()));
            if (Fields.fingerprint(asked).equals(instance.stored.getFingerprint())) {
                String revision = Plans.source(asked)
                        .map(Source::getRevision)
                        .orElse(instance.report().orElseThrow().getRevision());
                Workload pinned = Plans.pinned(asked, found, revision);
                workloads.replaceAll(workload -> Plans.lookUp(workload).equals(Plans.lookUp(asked))
                        ? Plans.pinnedLike(workload, pinned)
                        : workload);
                roster.pin(instance, pinned);
                pinnedAnything = true;
            }
        }
    }
}
