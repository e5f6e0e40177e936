package dev.slipway.orchestrator.reconcile;

import static dev.slipway.orchestrator.environment.Instance.NEVER;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.environment.Proxy;
import dev.slipway.orchestrator.fleet.Fleet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How long an instance is waited for. There is no deadline on work: a node that answers has all the time that it needs.
 *
 * <p>Waiting is counted only by {@link #check}, which runs once all earlier input has been read. A check that comes late means
 * that the orchestrator was behind or away, and then the time since the one before counts for nothing.
 */
public final class Timeouts {

    static final Duration RETRY_AFTER = Duration.ofMinutes(1);
    static final Duration REFUSALS_LAST = Duration.ofSeconds(5);

    private static final Duration ASK_AGAIN_AFTER = Duration.ofSeconds(10);
    private static final Duration LOOK_FOR_ROOM_EVERY = Duration.ofSeconds(2);
    private static final Duration LATE = Duration.ofSeconds(2);

    /** Longer than it takes to notice a lost node, which is the better explanation of silence. */
    private static final Duration LEAST_SILENCE = Duration.ofMinutes(1);

    /** A node's return reaches its environments through an orchestrator, so after an outage it comes behind the requests. */
    private static final Duration WAIT_FOR_A_RETURN = Duration.ofSeconds(5);

    private Timeouts() {}

    /** Repeats the assignments that nodes have said nothing of for a while. */
    public static List<Action> check(Environment environment, Instant due, Fleet fleet) {
        Instant now = environment.now();
        boolean late = isLate(due, now);
        List<Action> actions = new ArrayList<>();
        for (Instance instance : environment.allInstances()) {
            if (late && instance.isLive() && !instance.isUp()) {
                Duration counted = environment.checkedAt().isAfter(instance.since())
                        ? Duration.between(instance.since(), environment.checkedAt())
                        : Duration.ZERO;
                actions.add(new Action.CountWaitFrom(instance.generation(), now.minus(counted)));
            }
            if (instance.isAwaited() && canAnswer(instance, fleet) && !now.isBefore(nextQuestion(instance))) {
                actions.add(
                        new Action.Ask(instance.generation(), instance.contact().unanswered() + (late ? 0 : 1)));
            }
        }
        return actions;
    }

    /** Whether the questions so far could not have been answered. One that has been given up on while its node was heard stays so. */
    static boolean isExcused(Instance instance, Fleet fleet) {
        return instance.contact().unanswered() > 0
                && (fleet.isLost(instance.node()) || (fleet.isUnheard(instance.node()) && !isUnanswered(instance)));
    }

    public static boolean isUnanswered(Instance instance) {
        return instance.contact().unanswered() > 0
                && instance.isAwaited()
                && ASK_AGAIN_AFTER.multipliedBy(instance.contact().unanswered()).compareTo(silenceLimit(instance)) >= 0;
    }

    /** Whether there is no point in waiting for its node to confirm anything. */
    public static boolean isOutOfReach(Instance instance, Fleet fleet) {
        return fleet.isLost(instance.node()) || isUnanswered(instance);
    }

    public static boolean hasWaitedForANode(Instance instance, Duration limit, Environment environment) {
        return instance.is(Phase.UNPLACED)
                && !environment.checkedAt().isBefore(instance.since().plus(limit));
    }

    /** For one that has yet to be placed, and can only go to a node that has timed out. */
    static boolean hasWaitedForAReturn(Instance instance, Environment environment) {
        return hasWaitedForANode(instance, WAIT_FOR_A_RETURN, environment);
    }

    /** When the wall clock next changes something. */
    public static Optional<Instant> nextPass(Environment environment) {
        Instant now = environment.now();
        return environment.allInstances().stream()
                .flatMap(instance -> Stream.of(
                        instance.is(Phase.UNPLACED) ? now.plus(LOOK_FOR_ROOM_EVERY) : NEVER,
                        instance.is(Phase.WITHDRAWN) ? endOfGrace(instance) : NEVER,
                        instance.is(Phase.WITHDRAWN) ? endOfDrain(instance) : NEVER,
                        requireNonNullElse(instance.setbacks().retryAt(), NEVER)))
                .filter(time -> time.isAfter(now) && time.isBefore(NEVER))
                .min(Comparator.naturalOrder());
    }

    /** @param deploymentId the running one, whose instances, like those of runs, have a limit on their wait for a node */
    public static Optional<Instant> nextCheck(Environment environment, @Nullable String deploymentId, Fleet fleet) {
        Instant now = environment.now();
        Stream<Instant> ofInstances = environment.allInstances().stream().map(instance -> {
            if (instance.is(Phase.UNPLACED)
                    && (instance.wasStartedBy(deploymentId)
                            || (instance.isOneOff()
                                    && (!fleet.isLost(instance.node()) || fleet.isTimedOut(instance.node()))))) {
                return now.plus(LOOK_FOR_ROOM_EVERY);
            } else if (!instance.isAwaited() || fleet.isLost(instance.node())) {
                return NEVER;
            }
            // Nobody is woken when a node is heard again, since thousands come back at once.
            return fleet.isUnheard(instance.node())
                    ? now.plus(ASK_AGAIN_AFTER)
                    : Collections.max(List.of(now, nextQuestion(instance)));
        });
        Stream<Instant> ofProxies =
                environment.proxies().stream().map(proxy -> Collections.max(List.of(now, nextQuestion(proxy, fleet))));
        return Stream.concat(ofInstances, ofProxies).filter(NEVER::isAfter).min(Comparator.naturalOrder());
    }

    public static boolean isLate(Instant due, Instant now) {
        return now.isAfter(due.plus(LATE));
    }

    public static Instant nextQuestion(Proxy proxy, Fleet fleet) {
        return proxy.isConfirmed() || fleet.isLost(proxy.node())
                ? NEVER
                : proxy.contactAt().plus(ASK_AGAIN_AFTER);
    }

    public static boolean isUnanswered(Proxy proxy) {
        return ASK_AGAIN_AFTER.multipliedBy(proxy.unanswered()).compareTo(LEAST_SILENCE) >= 0;
    }

    public static boolean isOutOfReach(Proxy proxy, Fleet fleet) {
        return fleet.find(proxy.node()).isEmpty() || fleet.isLost(proxy.node()) || isUnanswered(proxy);
    }

    static Instant endOfDrain(Instance withdrawn) {
        return withdrawn.since().plus(withdrawn.spec().drain());
    }

    static Duration silenceLimit(Instance instance) {
        Duration stopping = instance.is(Phase.RETIRED) ? instance.spec().stopTimeout() : Duration.ZERO;
        return Collections.max(List.of(LEAST_SILENCE, instance.spec().stallTimeout()))
                .plus(stopping);
    }

    static Instant endOfGrace(Instance withdrawn) {
        return withdrawn.since().plus(withdrawn.spec().grace());
    }

    private static boolean canAnswer(Instance instance, Fleet fleet) {
        return !fleet.isLost(instance.node()) && !fleet.isUnheard(instance.node());
    }

    private static Instant nextQuestion(Instance instance) {
        return instance.contact().contactAt().plus(ASK_AGAIN_AFTER);
    }
}
