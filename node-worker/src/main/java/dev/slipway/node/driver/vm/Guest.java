package dev.slipway.node.driver.vm;

import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.health.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of QEMU. */
record Guest(Workspace workspace, Execution qemu) implements Execution {

    private static final Logger log = LoggerFactory.getLogger(Guest.class);

    private static final Duration POLL = Duration.ofMillis(50);

    /** A guest that is still booting misses the power button, so it is pressed again. */
    private static final Duration BETWEEN_PRESSES = Duration.ofSeconds(3);

    /** On SIGTERM, QEMU writes out what it holds of the disk and ends without asking the guest. */
    private static final Duration TIME_TO_FLUSH = Duration.ofSeconds(10);

    @Override
    public Optional<Exit> awaitExit(Duration timeout) throws InterruptedException {
        return qemu.awaitExit(timeout);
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
