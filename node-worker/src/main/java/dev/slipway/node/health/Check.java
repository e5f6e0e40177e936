package dev.slipway.node.health;

import dev.slipway.origin.AwakeClock;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.Optional;

/**
 * One workload's health check.
 *
 * @param afterFailure takes the place of the interval
 * @param failures how many in a row make a running service unhealthy
 */
public record Check(Probe probe, Duration timeout, Duration interval, Duration afterFailure, int failures) {

    /** How often a check that timed out on a starved node is made again, each time with twice as long. */
    private static final int MAX_REPEATS = 3;

    public String expectation() {
        return probe.expectation();
    }

    public Optional<Finding> fault() throws InterruptedException {
        long began = AwakeClock.nanoTime();
        for (int repeat = 0; ; repeat++) {
            try {
                return probe.ask(timeout.multipliedBy(1L << repeat));
            } catch (InterruptedIOException e) {
                boolean starved = AwakeClock.since(began)
                                .compareTo(timeout.multipliedBy(3).dividedBy(4))
                        < 0;
                if (!starved || repeat == MAX_REPEATS) {
                    return Optional.of(new Finding("no answer within " + timeout.toMillis() + " ms"));
                }
            } catch (ConnectException e) {
                return Optional.of(new Finding("nothing listening"));
            } catch (IOException e) {
                return Optional.of(new Finding("a broken connection"));
            }
        }
    }
}
