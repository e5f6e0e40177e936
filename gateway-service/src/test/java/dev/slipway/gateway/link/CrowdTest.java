package dev.slipway.gateway.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CrowdTest {

    private final AtomicLong time = new AtomicLong();
    private final Crowd crowd = new Crowd(time::get);

    @Test
    void manyNodesAreACrowdUntilTheyStopComing() {
        IntStream.range(0, Crowd.NODES).forEach(node -> crowd.add("edge-" + node));
        assertThat(crowd.isArriving()).isTrue();

        time.addAndGet(Crowd.WITHIN.toNanos() + 1);
        assertThat(crowd.isArriving()).isFalse();
    }

    @Test
    void oneNodeThatKeepsReconnectingIsNone() {
        IntStream.range(0, Crowd.NODES).forEach(attempt -> crowd.add("edge"));

        assertThat(crowd.isArriving()).isFalse();
    }
}
