package dev.slipway.node.source.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.Fixtures;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.Command;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.transfer.Pace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ThrottleTest {
    private static final int BURST = 200 << 10;

    @TempDir
    Path folder;

    @Test
    void aProgramStandsStillUntilWhatItHasReceivedIsPaidFor() throws Exception {
        var throttle = new Throttle(
                new Pace("100KB"), () -> folder.resolve("pack").toFile().length());
        String script =
                "head -c %d /dev/zero >draft; mv draft pack; until [ -e go ]; do sleep 0.02; done".formatted(BURST);
        var command = new Command(
                new Launcher(Fixtures.settings(folder)),
                new Workspace(new GenerationId("shop", "web", 0, 1), Files.createDirectories(folder.resolve("git"))),
                Command.environment(folder),
                Duration.ofMinutes(1));

        Optional<Exit> exit = command.run(
                List.of("sh", "-c", script),
                folder,
                (process, timeout) -> {
                    if (throttle.progress() > 0) {
                        Files.writeString(folder.resolve("go"), "");
                    }
                    return throttle.forExit(process, timeout);
                },
                throttle::progress);

        assertThat(exit).contains(new Exit(0, false));
        assertThat(throttle.progress()).isEqualTo(BURST);
    }
}
