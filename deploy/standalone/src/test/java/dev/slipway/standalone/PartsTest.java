package dev.slipway.standalone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class PartsTest {

    private final Parts parts = new Parts(Path.of("slipway.log"));
    private final List<String> stopped = new ArrayList<>();

    @Test
    void partsStartSideBySideAndStopInReverseOrder() {
        var allStarting = new CountDownLatch(3);
        for (String name : List.of("broker", "gateway", "node")) {
            parts.start(name, () -> {
                allStarting.countDown();
                allStarting.await();
                return () -> stopped.add(name);
            });
        }

        parts.awaitStarted();
        parts.stop();

        assertThat(stopped).containsExactly("node", "gateway", "broker");
    }

    @Test
    void aFailureEndsTheWaitWithItsFirstCauseWhileOthersStillWaitForThatPart() {
        var broker = new CountDownLatch(1);
        parts.start("gateway", () -> {
            broker.await();
            return () -> {};
        });
        parts.start("broker", () -> {
            throw new IllegalStateException("wrapped", new IOException("No space left on device"));
        });

        assertThatThrownBy(parts::awaitStarted)
                .hasMessage("The broker could not start: No space left on device. There is more in slipway.log");
        broker.countDown();
    }

    @Test
    void aPartThatCannotStopDoesNotKeepTheOthersRunning() {
        parts.start("broker", () -> () -> stopped.add("broker"));
        parts.start("node", () -> () -> {
            throw new IOException("stuck");
        });
        parts.awaitStarted();

        parts.stop();

        assertThat(stopped).containsExactly("broker");
    }
}
