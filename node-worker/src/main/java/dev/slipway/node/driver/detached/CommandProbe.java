package dev.slipway.node.driver.detached;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Finding;
import dev.slipway.node.health.Probe;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Optional;

/** Passes if a command exits with 0. */
public record CommandProbe(Launcher launcher, Program program) implements Probe {

    @Override
    public String expectation() {
        return "its check's command to exit with 0";
    }

    @Override
    public Optional<Finding> ask(Duration timeout) throws IOException, InterruptedException {
        try {
            BriefRun.Result result =
                    launcher.runBriefly(program, timeout, Finding.MOST_BYTES).orElseThrow(InterruptedIOException::new);
            return result.code() == 0
                    ? Optional.empty()
                    : Optional.of(new Finding("the exit code " + result.code(), result.output()));
        } catch (StepFailure e) {
            return Optional.of(new Finding("a command that cannot be started: " + e.getMessage()));
        }
    }
}
