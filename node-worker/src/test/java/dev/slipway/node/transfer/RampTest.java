package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;

class RampTest {
    private static final long MIB = 1 << 20;
    private static final long TICK = Duration.ofMillis(25).toNanos();

    private final Ramp ramp = new Ramp(32);
    private final List<Integer> history = new ArrayList<>();
    private long now;
    private long received;

    @Test
    void connectionsAreAddedWhileEachBringsItsOwnShare() {
        run(40, connections -> connections * MIB);

        assertThat(history.stream().distinct()).containsExactly(8, 16, 32);
        assertThat(history.indexOf(32)).isLessThan(16);
        assertThat(ramp.allowed()).isEqualTo(32);
    }

    @Test
    void aFullLinkKeepsTheNumberThatFilledItAndIsTriedEverMoreRarely() {
        run(4000, connections -> Math.min(connections, 16) * MIB);

        assertThat(Collections.frequency(history, 16)).isGreaterThan(history.size() / 2);
        assertThat(history.subList(40, history.size())).doesNotContain(8);
    }

    @Test
    void aThinLinkGetsNoMore() {
        run(4000, connections -> 125_000);

        assertThat(history).containsOnly(8);
    }

    @Test
    void anObjectionHalvesThemForGood() {
        run(40, connections -> connections * MIB);
        ramp.object();
        history.clear();
        run(4000, connections -> connections * MIB);

        assertThat(history).containsOnly(16);
    }

    private void run(int ticks, IntToLongFunction bytesPerSecond) {
        for (int i = 0; i < ticks; i++) {
            now += TICK;
            received += bytesPerSecond.applyAsLong(ramp.allowed()) / 40;
            ramp.observe(now, received, ramp.allowed(), TICK / 10);
            history.add(ramp.allowed());
        }
    }
}
