package dev.slipway.node.driver.vm;

import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Halt;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.health.Endpoint;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of QEMU. */
record Guest(Workspace workspace, Execution qemu) implements Execution {

    @Override
    public OptionalLong firstProcess() throws IOException {
        return qemu.firstProcess();
    }

    private static final Logger log = LoggerFactory.getLogger(Guest.class);

    private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);
    private static final long ROOM_TO_GO_ON = 1 << 20;
    private static final Duration POLL = Duration.ofMillis(50);

    /** A guest that is still booting misses the power button, so it is pressed again. */
    private static final Duration BETWEEN_PRESSES = Duration.ofSeconds(3);

    /** On SIGTERM, QEMU writes out what it holds of the disk and ends without asking the guest. */
    private static final Duration TIME_TO_FLUSH = Duration.ofSeconds(10);

    @Override
    public Optional<Exit> awaitExit(Duration timeout) throws InterruptedException {
        long began = System.nanoTime();
        for (Duration left = timeout;
                left.compareTo(LOOK_INTERVAL) > 0;
                left = timeout.minusNanos(System.nanoTime() - began)) {
            Optional<Exit> exit = qemu.awaitExit(LOOK_INTERVAL);
            if (exit.isPresent() || halt().isPresent()) {
                return exit;
            }
        }
        return qemu.awaitExit(Duration.ofNanos(Math.max(0, timeout.toNanos() - (System.nanoTime() - began))));
    }

    /** A guest whose disk has failed keeps its memory, and goes on where it was. */
    @Override
    public Optional<Halt> halt() {
        try {
            String state = monitor().runState();
            if (state.equals("internal-error") && monitor().usesKvm()) {
                Qemu.shunKvm(workspace);
                return Optional.of(new Halt(
                        ErrorCode.START_FAILED, "met an internal error of KVM, so it boots again in emulation", true));
            } else if (state.equals("io-error")) {
                boolean full = monitor().hasAFullDisk();
                if (!full
                        || Files.getFileStore(workspace.folder().resolve(Qemu.DISK))
                                        .getUsableSpace()
                                > ROOM_TO_GO_ON) {
                    monitor().resume();
                }
                return Optional.of(
                        full
                                ? new Halt(ErrorCode.NO_SPACE, "is paused until the node's disk has room", false)
                                : new Halt(ErrorCode.UNHEALTHY, "is paused by an error of the node's disk", false));
            }
            return state.equals("running") || state.equals("shutdown")
                    ? Optional.empty()
                    : Optional.of(new Halt(ErrorCode.UNHEALTHY, "is paused, in QEMU's state '" + state + "'", false));
        } catch (IOException e) {
            log.debug("The QEMU of {} has ended or does not answer", workspace.id(), e);
            return Optional.empty();
        }
    }

    @Override
    public Optional<Instant> endedAt() {
        return qemu.endedAt();
    }

    @Override
    public void stop(Duration grace) throws IOException, InterruptedException {
        long began = System.nanoTime();
        long nextPress = 0;
        for (long elapsed = 0; elapsed < grace.toNanos(); elapsed = System.nanoTime() - began) {
            if (elapsed >= nextPress) {
                if (halt().isPresent()) {
                    break;
                }
                pressPowerButton();
                nextPress = elapsed + BETWEEN_PRESSES.toNanos();
            }
            if (qemu.awaitExit(POLL).isPresent()) {
                break;
            }
        }
        qemu.stop(TIME_TO_FLUSH);
    }

    @Override
    public void cameUp() throws IOException {
        Disks.markInUse(Files.readSymbolicLink(workspace.folder().resolve(Qemu.DISK)));
    }

    /** QEMU accepts a connection at once, and keeps it open while the guest is still booting or has frozen. */
    @Override
    public Endpoint endpoint(String port, Endpoint published) {
        return new Endpoint(
                published.host(), published.port(), true, () -> monitor().accepted(published.port()));
    }

    Monitor monitor() {
        return new Monitor(workspace.folder());
    }

    private void pressPowerButton() {
        try {
            monitor().pressPowerButton();
        } catch (IOException e) {
            log.debug("The QEMU of {} has ended or does not answer", workspace.id(), e);
        }
    }
}
