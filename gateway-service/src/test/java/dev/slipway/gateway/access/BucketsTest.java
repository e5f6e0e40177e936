package dev.slipway.gateway.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BucketsTest {

    /** It starts just short of the point where the system's counter wraps around. */
    private final AtomicLong time = new AtomicLong(Long.MAX_VALUE - 5);

    private final Buckets buckets = new Buckets(10, 30, 3, time::get);

    @Test
    void aBurstIsFollowedByTheSteadyRateHoweverManyAreRefused() {
        assertThat(granted("ci")).isEqualTo(30);
        pass(500);
        assertThat(granted("ci")).isEqualTo(5);
        pass(99);
        assertThat(granted("ci")).isZero();
        pass(1);
        assertThat(granted("ci")).isOne();
    }

    @Test
    void idlenessSavesUpNoMoreThanOneBurst() {
        granted("ci");
        pass(3_600_000);

        assertThat(granted("ci")).isEqualTo(30);
    }

    @Test
    void aCrowdOfKeysPushesOutTheIdleOneButNotTheBusyOne() {
        granted("idle");
        granted("busy");

        for (int other = 0; other < 1_000; other++) {
            assertThat(buckets.take("other-" + other)).isTrue();
            assertThat(buckets.take("busy")).isFalse();
        }
        assertThat(granted("idle")).isEqualTo(30);
    }

    private long granted(String key) {
        return IntStream.range(0, 100).filter(attempt -> buckets.take(key)).count();
    }

    private void pass(long millis) {
        time.addAndGet(TimeUnit.MILLISECONDS.toNanos(millis));
    }
}
