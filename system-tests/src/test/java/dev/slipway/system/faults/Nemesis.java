package dev.slipway.system.faults;

import dev.slipway.system.faults.rig.Rig;
import dev.slipway.system.harness.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Deals faults from a shuffled deck that has one of each kind, round after round. The seed fixes the decks, the victims
 * and the lengths. A fault waits while its part suffers another, so the exact order is up to the machine.
 */
final class Nemesis {

    private static final int AT_A_TIME = 3;

    /** Deployments need time to flow, too. */
    private static final int ROUNDS_BETWEEN_BLACKOUTS = 4;

    private static final int ONE_IS_LONG_IN = 6;

    private final Rig rig;
    private final History history;
    private final Random dice;
    private final List<Strike> deck = new ArrayList<>();
    private final Set<FaultKind.Part> suffering = EnumSet.noneOf(FaultKind.Part.class);
    private int rounds;
    private volatile int dealt;

    Nemesis(Rig rig, History history, long seed) {
        this.rig = rig;
        this.history = history;
        this.dice = new Random(seed);
    }

    /**
     * Deals that many faults, unless it is called off. The deployments are spread
     * evenly between them: a cluster that never got to work would have nothing to lose.
     */
    void rage(int faults, int deployments, BooleanSupplier calledOff) {
        var crew = new Crew();
        for (int lane = 0; lane < AT_A_TIME; lane++) {
            crew.add(() -> {
                while (!crew.isDismissed() && !calledOff.getAsBoolean()) {
                    int due = Math.min(dealt + 1, faults) * deployments / faults;
                    Patience.await(due + " deployments")
                            .atMost(Rig.PATIENCE)
                            .until(() -> calledOff.getAsBoolean()
                                    || history.accepted().size() >= due);
                    Optional<Strike> next = next(faults);
                    if (next.isEmpty()) {
                        return;
                    }
                    land(next.get());
                }
            });
        }
        crew.await();
    }

    private void land(Strike strike) {
        try {
            history.note(strike.land());
        } finally {
            synchronized (this) {
                suffering.remove(strike.kind().part());
                notifyAll();
            }
        }
    }

    private synchronized Optional<Strike> next(int faults) throws InterruptedException {
        while (true) {
            if (dealt >= faults) {
                return Optional.empty();
            }
            if (deck.isEmpty()) {
                shuffle(faults - dealt);
            }
            for (Strike strike : deck) {
                if (suffering.add(strike.kind().part())) {
                    deck.remove(strike);
                    dealt++;
                    return Optional.of(strike);
                }
            }
            wait();
        }
    }

    private void shuffle(int most) {
        for (FaultKind kind : FaultKind.values()) {
            if (kind.isPossibleIn(rig) && (!kind.isBlackout() || rounds % ROUNDS_BETWEEN_BLACKOUTS == 0)) {
                deck.add(new Strike(rig, kind, lengthOf(kind), dice.nextLong()));
            }
        }
        Collections.shuffle(deck, dice);
        deck.subList(Math.min(most, deck.size()), deck.size()).clear();
        rounds++;
    }

    /** Short ones fall on both sides of Kafka's session timeouts. The first round has no long ones but blackouts. */
    private Duration lengthOf(FaultKind kind) {
        boolean isLong = kind.isBlackout() || (rounds > 0 && dice.nextInt(ONE_IS_LONG_IN) == 0);
        return isLong
                ? Rig.LOST_AFTER.plusMillis(dice.nextInt(5_000, 15_000))
                : Duration.ofMillis(dice.nextInt(1_000, 13_000));
    }
}
