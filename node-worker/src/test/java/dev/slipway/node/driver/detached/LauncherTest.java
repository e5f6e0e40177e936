package dev.slipway.node.driver.detached;

import static dev.slipway.node.Fixtures.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.Fixtures;
import dev.slipway.node.Tools;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.plan.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LauncherTest {

    private static final GenerationId ID = new GenerationId("shop", "migrate", 0, 1);
    private static final Duration LONG = Duration.ofSeconds(60);
    private static final String MOUNT_AND_WAIT = "mount -t tmpfs -o size=256k disk \"$0\" && echo mounted && exec cat";

    @TempDir
    Path folder;

    private Launcher launcher;

    @BeforeEach
    void start() throws IOException {
        launcher = new Launcher(Fixtures.settings(folder));
    }

    @Test
    void aProgramThatEndsOnAFullDiskStillLeavesItsExitCode() throws Exception {
        Path mountPoint = Files.createDirectory(folder.resolve("disk"));
        Process holder = new ProcessBuilder(
                        "unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT_AND_WAIT, mountPoint.toString())
                .start();
        try {
            Tools.require("mounted".equals(holder.inputReader().readLine()), "it needs user namespaces");
            var workspace = new Workspace(ID, Path.of("/proc/" + holder.pid() + "/root" + mountPoint));

            DetachedProcess job = launcher.launch(workspace, script("cat /dev/zero >ballast || exit 7", workspace));

            assertThat(job.awaitExit(LONG)).contains(new Exit(7, false));
            assertThat(launcher.adopt(workspace).orElseThrow().awaitExit(LONG)).contains(new Exit(7, false));
        } finally {
            holder.destroyForcibly();
        }
    }

    @Test
    void aLaunchThatNeverBeganIsNotAdoptedWithTheExitCodeOfTheOneBefore() throws Exception {
        var workspace = new Workspace(ID, folder);
        DetachedProcess first = launcher.launch(workspace, script("exit 100", workspace));
        assertThat(first.awaitExit(LONG)).contains(new Exit(100, false));
        first.stop(LONG);

        assertThatThrownBy(() -> launcher.launch(workspace, script("\0", workspace)))
                .isInstanceOf(StepFailure.class);

        soon().until(() -> launcher.adopt(workspace).isEmpty());
    }

    private static Program script(String text, Workspace workspace) {
        return new Program(
                List.of("/bin/sh", "-c", text),
                Map.of("PATH", "/usr/bin:/bin"),
                workspace.folder(),
                new Resources(0L, 0L));
    }
}
