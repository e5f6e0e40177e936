package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.placement.PlacementRequest;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Workload;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One replica of one definition, and the generations that are or were there for it. Two slots are equal only if they are the same. */
public final class Slot {

    public enum State {
        /** It has an instance of the definition. */
        FILLED,

        /** It still needs one. */
        OPEN,

        /** Nobody waits for it: a lost node under {@code replicas: all}, or a job that must not run now. */
        EXCUSED,

        /** It will not be filled for now. */
        GIVEN_UP
    }

    /**
     * @param current the instance that fills it
     * @param candidate the one on its way to fill it, or to take over from a current one whose node is draining or gone
     */
    record Assessment(
            State state,
            @Nullable Instance current,
            @Nullable Instance candidate,
            boolean needsCandidate) {}

    private final Definition definition;
    private final Upstreams upstreams;
    private final Layout.Position position;
    private final Assessment assessment;
    private final Restraint restraint;

    Slot(
            Definition definition,
            Upstreams upstreams,
            Layout.Position position,
            Assessment assessment,
            Restraint restraint) {
        this.restraint = restraint;
        this.definition = definition;
        this.upstreams = upstreams;
        this.position = position;
        this.assessment = assessment;
    }

    public Definition definition() {
        return definition;
    }

    public Workload workload() {
        return definition.workload();
    }

    public Upstreams upstreams() {
        return upstreams;
    }

    public int replica() {
        return position.replica();
    }

    public @Nullable String requiredNode() {
        return position.requiredNode();
    }

    /** Oldest first. */
    public List<Instance> members() {
        return position.members();
    }

    public boolean is(State state) {
        return assessment.state == state;
    }

    public boolean isOpen() {
        return is(State.OPEN);
    }

    /** Whether it is prepared and no more, until its deployment has passed a checkpoint. */
    public boolean isHeld() {
        return isOpen() && restraint.holds(workload().name(), replica());
    }

    /** Whether this instance, which is to be replaced, serves on until then. */
    public boolean keeps(Instance old) {
        return old.is(Phase.RUN)
                && old.isUp()
                && (isHeld() || (restraint.keepsOldOf(workload().name()) && !old.isOf(definition)));
    }

    /** Whether it lacks an instance, and nobody waits for one. */
    public boolean isLeftEmpty() {
        return is(State.GIVEN_UP) || is(State.EXCUSED);
    }

    public @Nullable Instance current() {
        return assessment.current;
    }

    public @Nullable Instance candidate() {
        return assessment.candidate;
    }

    public boolean needsCandidate() {
        return assessment.needsCandidate;
    }

    /** Whether its candidate only waits to be told to run. */
    public boolean isReady() {
        Instance candidate = assessment.candidate;
        return assessment.needsCandidate && candidate != null && candidate.is(Phase.PREPARE) && candidate.isPrepared();
    }

    /** Members that are neither current nor on their way to be. */
    public Stream<Instance> others() {
        return members().stream()
                .filter(member -> !isSame(member, assessment.current) && !isSame(member, assessment.candidate));
    }

    /** Those of the others that are of its replica. Under {@code replicas: all} a node may still have further replicas, which are only removed. */
    public Stream<Instance> replaced() {
        return others().filter(member -> member.replica() == replica());
    }

    /** The newest member that came up or completed, whether or not it still runs. */
    public @Nullable Instance predecessor() {
        return newest(member ->
                        (member.wasEstablished() || member.hasArrived()) && !isSame(member, assessment.candidate))
                .orElse(null);
    }

    /**
     * The newest member of an earlier version that came up here, for as long as the slot is not filled. One that has only missed a
     * restart counts while it is up, since to start it again would be the restart.
     */
    public Optional<Instance> fallback() {
        return is(State.FILLED)
                ? Optional.empty()
                : newest(member -> member.wasEstablished()
                        && member.spec().version() != null
                        && !member.isOf(definition)
                        && (member.isUp() || !member.spec().fingerprint().equals(definition.fingerprint())));
    }

    PlacementRequest placementRequest() {
        Instance predecessor = predecessor();
        Instance candidate = assessment.candidate;
        return new PlacementRequest(
                requiredNode(),
                predecessor == null ? null : predecessor.node(),
                candidate == null ? nodesToAvoid() : candidate.setbacks().refusedBy());
    }

    /** Where the last attempt failed. */
    List<String> nodesToAvoid() {
        return newest(member -> requiredNode() == null && member.setbacks().retryAt() != null)
                .map(Instance::nodesTried)
                .orElse(List.of());
    }

    Layout.Position position() {
        return position;
    }

    private Optional<Instance> newest(Predicate<Instance> test) {
        return members().stream().filter(test).reduce((older, newer) -> newer);
    }

    private static boolean isSame(Instance member, @Nullable Instance other) {
        return other != null && member.generation() == other.generation();
    }
}
