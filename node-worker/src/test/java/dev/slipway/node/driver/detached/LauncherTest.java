package dev.slipway.node.driver.detached;

import static dev.slipway.node.Fixtures.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.Fixtures;
import dev.slipway.node.Tools;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.output.OutputSegments.Segment;
import dev.slipway.schemas.journal.ProcessEntry;
import dev.slipway.schemas.plan.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class LauncherTest {

    private static final GenerationId ID = new GenerationId("shop", "migrate", 0, 1);
    private static final Duration LONG = Duration.ofSeconds(60);
    private static final String MOUNT_AND_WAIT = "mount -t tmpfs -o size=256k disk \"$0\" && echo mounted && exec cat";

    @TempDir
    Path folder;

    private Launcher launcher;
    private @Nullable Process mount;

    @BeforeEach
    void start() throws IOException {
        launcher = new Launcher(Fixtures.settings(folder));
    }

    @AfterEach
    void unmount() {
        if (mount != null) {
            mount.destroyForcibly();
        }
    }

    @Test
    void aProgramThatEndsOnAFullDiskStillLeavesItsExitCode() throws Exception {
        Workspace workspace = onASmallDisk();

        DetachedProcess job = launcher.launch(workspace, script("cat /dev/zero >ballast || exit 7", workspace));

        assertThat(job.awaitExit(LONG)).contains(new Exit(7, false));
        assertThat(launcher.adopt(workspace).orElseThrow().awaitExit(LONG)).contains(new Exit(7, false));
    }

    @Test
    void aProgramPrintsThroughAFullDiskUnharmedAndTheLossIsMarked() throws Exception {
        Workspace workspace = onASmallDisk();
        String text = "set -e; cat /dev/zero >ballast 2>&- || seq 100000; rm ballast; echo room again";

        DetachedProcess job = launcher.launch(workspace, script(text, workspace));

        assertThat(job.awaitExit(LONG)).contains(new Exit(0, false));
        job.stop(LONG);
        List<Segment> segments = workspace.output().list();
        assertThat(segments).hasSize(2);
        assertThat(segments.get(1).start()).isGreaterThan(segments.get(0).end());
        assertThat(workspace.output().tail(100)).endsWith("room again\n");
    }

    @Test
    void aProgramWhoseOutputCannotEvenBeOpenedIsNotHeldUp() throws Exception {
        var workspace = new Workspace(ID, folder);
        Files.createSymbolicLink(workspace.output().file(0), folder.resolve("no/such/folder"));

        DetachedProcess job = launcher.launch(workspace, script("seq 100000", workspace));

        assertThat(job.awaitExit(LONG)).contains(new Exit(0, false));
        job.stop(LONG);
        assertThat(workspace.output().tail(100)).endsWith("100000\n");
    }

    @Test
    void reopeningItsOutputOrSignallingItsGroupLosesNoLine() throws Exception {
        var workspace = new Workspace(ID, folder);
        String text = """
                trap : TERM USR1
                for n in $(seq 300); do
                  echo $n >/dev/stderr
                  [ $n != 100 ] || { kill -USR1 0; kill 0; }
                done
                echo end >/dev/stdout""";

        DetachedProcess job = launcher.launch(workspace, script(text, workspace));

        assertThat(job.awaitExit(LONG)).contains(new Exit(0, false));
        job.stop(LONG);
        assertThat(workspace.output().tail(10_000)).isEqualTo(numbers(300) + "end\n");
    }

    @Test
    void withoutAWorkerOutputStaysWithinItsBoundAndWhatIsKeptIsWholeThroughRestarts() throws Exception {
        int bound = 256 << 10;
        launcher = new Launcher(Fixtures.settings(folder, "output.max-size", "256Ki"));
        var workspace = new Workspace(ID, folder);

        for (String command : List.of("seq 200000", "seq 200001 220000")) {
            DetachedProcess job = launcher.launch(workspace, script(command, workspace));
            assertThat(job.awaitExit(LONG)).isPresent();
            job.stop(LONG);
        }

        String all = numbers(220_000);
        String kept = workspace.output().tail(all.length());
        assertThat(workspace.output().end()).isEqualTo(all.length());
        assertThat(kept.length()).isBetween(bound / 4 * 3, bound);
        assertThat(all.endsWith(kept)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void whatIsPrintedOnTheWayOutIsKeptAndNothingIsLeftAfterAStop(String cgroups) throws Exception {
        launcher = new Launcher(Fixtures.settings(folder, "use-cgroups", cgroups));
        var workspace = new Workspace(new GenerationId("e" + UUID.randomUUID(), "web", 0, 1), folder);
        launcher.launch(workspace, script("trap 'echo bye; exit' TERM; sleep 600 & printf up; wait", workspace));
        soon().until(() -> workspace.output().tail(100).equals("up"));

        launcher.adopt(workspace).orElseThrow().stop(LONG);

        assertThat(workspace.output().tail(100)).isEqualTo("upbye\n");
        assertThat(Fixtures.processesWith(workspace.id().toString())).isEmpty();
    }

    @Test
    void aCopierThatLagsIsNotLeftBehindThoughItsRecordHasGoneWithTheFolder() throws Exception {
        var workspace = new Workspace(new GenerationId("e" + UUID.randomUUID(), "web", 0, 1), folder.resolve("web"));
        Files.createDirectory(workspace.folder());
        DetachedProcess service = launcher.launch(workspace, script("printf up; exec sleep 600", workspace));
        soon().until(() -> workspace.output().tail(100).equals("up"));
        String copier = service.exitFile().copier().orElseThrow().toString();
        assertThat(new ProcessBuilder("kill", "-STOP", copier).start().waitFor())
                .isZero();
        Files.move(workspace.folder(), folder.resolve("deleted"));

        launcher.recover(workspace);
        launcher.adopt(workspace).orElseThrow().stop(Duration.ZERO);

        assertThat(Fixtures.processesWith(workspace.id().toString())).isEmpty();
    }

    @Test
    void aProgramThatTheFirstReleaseStartedIsAdoptedWithItsOutputAndItsExitCode() throws Exception {
        var workspace = new Workspace(ID, folder);
        String text = "echo 1<>exit-code; (echo old; read end; exit 42) >>output 2>&1; echo $? 1<>exit-code";
        Process shell = new ProcessBuilder("setsid", "sh", "-c", text)
                .directory(folder.toFile())
                .start();
        String boot =
                Files.readAllLines(Path.of("/proc/sys/kernel/random/boot_id")).get(0);
        long ticks = ProcessFacts.of(shell.pid()).orElseThrow().startTicks();
        AvroFile.write(DetachedProcess.entryFile(workspace), new ProcessEntry(shell.pid(), ticks, boot, List.of()));

        DetachedProcess adopted = launcher.adopt(workspace).orElseThrow();

        assertThat(adopted.awaitExit(Duration.ZERO)).isEmpty();
        shell.getOutputStream().close();
        assertThat(adopted.awaitExit(LONG)).contains(new Exit(42, false));
        adopted.stop(LONG);
        DetachedProcess next = launcher.launch(workspace, script("echo new", workspace));
        assertThat(next.awaitExit(LONG)).isPresent();
        next.stop(LONG);
        assertThat(workspace.output().tail(100)).isEqualTo("old\nnew\n");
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

    private Workspace onASmallDisk() throws IOException {
        Path mountPoint = Files.createDirectory(folder.resolve("disk"));
        mount = new ProcessBuilder(
                        "unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT_AND_WAIT, mountPoint.toString())
                .start();
        Tools.require("mounted".equals(mount.inputReader().readLine()), "it needs user namespaces");
        return new Workspace(ID, Path.of("/proc/" + mount.pid() + "/root" + mountPoint));
    }

    private static String numbers(int last) {
        return IntStream.rangeClosed(1, last).mapToObj(n -> n + "\n").collect(Collectors.joining());
    }

    private static Program script(String text, Workspace workspace) {
        return new Program(
                List.of("/bin/sh", "-c", text),
                Map.of("PATH", "/usr/bin:/bin"),
                workspace.folder(),
                new Resources(0L, 0L));
    }
}
