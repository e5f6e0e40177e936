package dev.slipway.node.driver.container;

import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.detached.DetachedProcess;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Endpoint;
import dev.slipway.node.output.OutputSegments;
import dev.slipway.origin.AwakeClock;
import dev.slipway.schemas.node.Briefing;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A container that has been started, and the detached Podman that is attached to it. */
record ContainerRun(Container container, DetachedProcess attachment) implements Execution {

    private static final Logger log = LoggerFactory.getLogger(ContainerRun.class);
    private static final int KILLED = 137;
    private static final int TAIL_BYTES = 2048;
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(10);
    private static final Duration TIME_FOR_LAST_OUTPUT = Duration.ofSeconds(3);

    /** Tells a container that Podman could not start from one that started and exited. */
    void awaitStart(boolean withInit, long outputBefore) throws StepFailure, IOException, InterruptedException {
        long deadline = AwakeClock.nanoTime() + Podman.TIMEOUT.toNanos();
        while (container.pid().stream().noneMatch(pid -> !withInit || Init.hasHandedOver(pid))) {
            if (attachment.awaitExit(LOOK_INTERVAL).isPresent()) {
                if (container.pid().isEmpty() || (withInit && tail(outputBefore).contains(Init.COMPLAINT))) {
                    throw refusal(tail(outputBefore));
                }
                return;
            } else if (AwakeClock.nanoTime() - deadline > 0) {
                throw new StepFailure(
                        ErrorCode.START_FAILED, "expected Podman to start the container and found that it hangs");
            }
        }
    }

    @Override
    public Optional<Exit> awaitExit(Duration timeout) throws InterruptedException {
        Optional<Exit> exit = attachment.awaitExit(timeout);
        if (exit.isPresent() && Objects.equals(exit.get().code(), KILLED)) {
            try {
                return Optional.of(new Exit(KILLED, container.ranOutOfMemory()));
            } catch (IOException e) {
                log.debug("Podman does not say why {} was killed", container.name(), e);
            }
        }
        return exit;
    }

    @Override
    public OptionalLong firstProcess() throws IOException {
        return container.pid();
    }

    @Override
    public Optional<Instant> endedAt() {
        return attachment.endedAt();
    }

    @Override
    public void stop(Duration grace) throws IOException, InterruptedException {
        container.stop(grace);
        long deadline = System.nanoTime() + TIME_FOR_LAST_OUTPUT.toNanos();
        boolean ended = false;
        while (!ended && System.nanoTime() - deadline < 0) {
            ended = attachment.awaitExit(LOOK_INTERVAL).isPresent();
        }
        container.remove();
        attachment.stop(Duration.ZERO);
    }

    @Override
    public void takeUp(Briefing briefing) throws IOException, InterruptedException {
        OptionalLong pid = container.pid();
        if (pid.isPresent()) {
            container.network().update(container.workspace().id().workload(), briefing, pid.getAsLong());
        }
    }

    @Override
    public Endpoint endpoint(String port, Endpoint published) {
        return new Endpoint(published.host(), published.port(), true);
    }

    /** Podman's own words may quote the command, so they stay in the output, which is private. */
    private StepFailure refusal(String said) {

        if (said.contains("ddress already in use") || said.contains("add_hostfwd")) {
            return new StepFailure(
                    ErrorCode.PORT_IN_USE,
                    "expected the container's ports to be free and found one taken by another program");
        }
        if (said.contains("xec format error")) {
            return new StepFailure(
                    ErrorCode.START_FAILED,
                    "expected the command's program to run on this node and found one for another processor, or a script without '#!'");
        }
        return new StepFailure(
                ErrorCode.START_FAILED,
                lacksProgram(said)
                        ? "expected the command's program in the image and found none, or a script with Windows line ends; a command is a list of words, and no shell splits it"
                        : "Podman could not start the container; the instance's logs say why");
    }

    static boolean lacksProgram(String said) {
        return said.contains(Init.COMPLAINT + ": No such file")
                || said.contains("executable file")
                || (said.contains("exec: ") && said.contains("no such file"));
    }

    /** What this start has printed. */
    private String tail(long outputBefore) throws IOException {
        OutputSegments output = container.workspace().output();
        return output.tail((int) Math.min(TAIL_BYTES, Math.max(0, output.end() - outputBefore)));
    }
}
