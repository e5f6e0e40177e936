package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.schemas.store.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How long an instance is waited for. There is no deadline on work: a node that answers has all the time that it needs.
 * Silence is counted in questions asked, not by the clock, so an outage of the orchestrator counts as a single one.
 */
final class Patience {

    static final Duration ASK_AGAIN_AFTER = Duration.ofSeconds(10);
    static final Duration RETRY_AFTER = Duration.ofMinutes(1);
    static final Duration REFUSALS_LAST = Duration.ofSeconds(5);

    /** A node reports no progress while it deletes a volume. */
    static final Duration PURGE_MAY_TAKE = Duration.ofMinutes(15);

    /** Longer than it takes to notice a lost node, which is the better explanation of silence. */
    private static final Duration LEAST_SILENCE = Duration.ofMinutes(1);

    /** Someone who has cancelled does not sit through another stall timeout. */
    private static final Duration RESTORE_WAITS_FOR_ROOM = Duration.ofSeconds(15);

    private static final Duration LOOK_FOR_ROOM_EVERY = Duration.ofSeconds(2);

    private Patience() {}

    /** Repeats the assignment of an instance whose node has said nothing of it for a while. */
    static void askAgain(Instance instance, Roster roster, Fleet fleet) {
        if (fleet.isLost(instance.node())) {
            instance.stored.setUnanswered(0);
        } else if (fleet.isUnheard(instance.node())) {
            // The last questions found no gateway to pass them on. One that has been given up on stays so.
            if (!isUnanswered(instance)) {
                instance.stored.setUnanswered(0);
            }
        } else if (instance.isAwaited()
                && !roster.now().isBefore(instance.stored.getContactAt().plus(ASK_AGAIN_AFTER))) {
            instance.stored.setUnanswered(instance.stored.getUnanswered() + 1);
            roster.resend(instance);
        }
    }

    static long silenceLimitMillis(Instance instance) {
        long stopping = instance.is(Phase.RETIRED) ? instance.stored.getStopTimeoutMillis() : 0;
        return Math.max(LEAST_SILENCE.toMillis(), instance.stored.getStallTimeoutMillis()) + stopping;
    }

    static boolean isUnanswered(Instance instance) {
        return instance.isAwaited()
                && instance.stored.getUnanswered() * ASK_AGAIN_AFTER.toMillis() >= silenceLimitMillis(instance);
    }

    /** Whether there is no point in waiting for its node to confirm anything. */
    static boolean isOutOfReach(Instance instance, Fleet fleet) {
        return fleet.isLost(instance.node()) || isUnanswered(instance);
    }

    static boolean hasWaitedTooLongForRoom(Instance instance, Instant now) {
        return instance.is(Phase.UNPLACED)
                && !now.isBefore(instance.stored.getSince().plusMillis(instance.stored.getStallTimeoutMillis()));
    }

    /** Whether a rollback should end without this instance, which is then started whenever that becomes possible. */
    static boolean isHopeless(Instance candidate, Fleet fleet, Instant now) {
        return fleet.isLost(candidate.node())
                || candidate.lacksVolume()
                || (candidate.is(Phase.UNPLACED)
                        && !now.isBefore(candidate.stored.getSince().plus(RESTORE_WAITS_FOR_ROOM)));
    }

    static Instant endOfGrace(Instance withdrawn) {
        return withdrawn.stored.getSince().plusMillis(withdrawn.stored.getGraceMillis());
    }

    /** When the mere passing of time next changes something for this instance. */
    static Optional<Instant> nextLook(Instance instance, Fleet fleet, Instant now) {
        Stream.Builder<Instant> times = Stream.builder();
        if (instance.is(Phase.UNPLACED)) {
            times.add(now.plus(LOOK_FOR_ROOM_EVERY));
        }
        if (instance.is(Phase.WITHDRAWN)) {
            times.add(endOfGrace(instance));
        }
        if (instance.isAwaited() && !fleet.isLost(instance.node())) {
            // Nobody is woken when a node is heard again, since thousands come back at once.
            Instant from = fleet.isUnheard(instance.node()) ? now : instance.stored.getContactAt();
            times.add(from.plus(ASK_AGAIN_AFTER));
        }
        Instant retryAt = instance.stored.getRetryAt();
        if (retryAt != null && retryAt.isBefore(Faults.NEVER)) {
            times.add(retryAt);
        }
        return times.build().filter(now::isBefore).min(Instant::compareTo);
    }
}
