package dev.slipway.orchestrator.rollout;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One replica that the goal asks for, and the generations that are or were there for it. */
final class Slot {

    enum State {
        /** It has an instance of the wanted definition. */
        FILLED,
        /** It still needs one. */
        OPEN,
        /** Nobody waits for it: a lost node under {@code replicas: all}, or a job that must not run now. */
        EXCUSED,
        /** It will not be filled for now. */
        GIVEN_UP
    }

    final int replica;

    /** The only node that will do, if the plan or a volume names one. */
    final @Nullable String requiredNode;

    /** Oldest first. */
    final List<Instance> members;

    State state = State.OPEN;

    /** The instance that fills it. */
    @Nullable
    Instance current;

    /** The one on its way to fill it, or to take over from a current one whose node is draining or gone. */
    @Nullable
    Instance candidate;

    boolean needsCandidate;

    Slot(int replica, @Nullable String requiredNode, List<Instance> members) {
        this.replica = replica;
        this.requiredNode = requiredNode;
        this.members = members;
    }

    boolean isOpen() {
        return state == State.OPEN;
    }

    /** Members that are neither current nor on their way to be. */
    Stream<Instance> others() {
        return members.stream().filter(member -> !member.equals(current) && !member.equals(candidate));
    }

    /** The newest member that came up or completed, whether or not it still runs. */
    @Nullable
    Instance predecessor() {
        Instance newest = null;
        for (Instance member : members) {
            if (member.wasEstablished() || member.hasArrived()) {
                newest = member;
            }
        }
        return newest;
    }
}
