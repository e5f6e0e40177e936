package dev.slipway.node.transfer;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.AwakeClock;
import dev.slipway.origin.Fault;
import dev.slipway.schemas.status.ErrorCode;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Repeats what fails for a reason that may pass, until the stall timeout goes by without its getting further than before. */
public record Retries(Duration stallTimeout, Consumer<String> notes) {

    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    /** One try. */
    public interface Attempt<T> {

        /** @param reached may be told, from any thread, how far this try has come */
        T run(LongConsumer reached) throws Fault, StepFailure, InterruptedException;
    }

    /** How long one request may give nothing, so that there is time left for another. */
    public Duration silence() {
        return SourceSelector.shorter(stallTimeout, Duration.ofDays(30)).dividedBy(2);
    }

    /** @param expected completes "expected ... and found" */
    public <T> T run(String expected, Attempt<T> attempt) throws StepFailure, InterruptedException {
        var furthest = new AtomicLong();
        var movedAt = new AtomicLong(AwakeClock.nanoTime());
        LongConsumer reached = mark -> {
            if (mark > furthest.getAndAccumulate(mark, Math::max)) {
                movedAt.set(AwakeClock.nanoTime());
            }
        };
        String noted = "";
        for (Duration pause = FIRST_PAUSE; ; pause = SourceSelector.shorter(pause.multipliedBy(2), LONGEST_PAUSE)) {
            try {
                return attempt.run(reached);
            } catch (Fault fault) {
                ErrorCode code = fault.code();
                Duration left = stallTimeout.minusNanos(AwakeClock.nanoTime() - movedAt.get());
                if (code != null) {
                    throw new StepFailure(code, "expected " + expected + " and found " + fault.getMessage(), fault);
                } else if (left.isNegative()) {
                    throw new StepFailure(
                            ErrorCode.STALLED,
                            "expected %s within %s and found %s"
                                    .formatted(expected, Figures.time(stallTimeout), fault.getMessage()),
                            fault);
                } else if (!noted.equals(fault.getMessage())) {
                    noted = fault.getMessage();
                    notes.accept("found " + noted + "; trying again");
                }
                Thread.sleep(Math.min(
                        left.toMillis() + 1,
                        Math.max(pause.toMillis(), fault.retryAfter().toMillis())));
            }
        }
    }
}
