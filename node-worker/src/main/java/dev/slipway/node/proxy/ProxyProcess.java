package dev.slipway.node.proxy;

import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.DetachedProcess;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.proxy.api.Mailbox;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The proxy's JVM. It is launched as a workload is, and so outlives the worker, and the next one adopts it. One thread uses this. */
final class ProxyProcess {
    private static final Logger log = LoggerFactory.getLogger(ProxyProcess.class);
    private static final Duration BETWEEN_STARTS = Duration.ofSeconds(1);

    /** A small heap that grows on demand, and no name server, since the worker resolves names. */
    private static final List<String> OPTIONS = List.of(
            "-XX:+UseSerialGC",
            "-Xms12m",
            "-Xmx512m",
            "-XX:NewSize=6m",
            "-Xss256k",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:-UsePerfData",
            "-XX:CICompilerCount=2",
            "-XX:MaxInlineLevel=9",
            // Gives back what compiling has taken. Java has it since 17.0.9.
            "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:TrimNativeHeapInterval=5000",
            "-Dio.netty.leakDetection.level=disabled",
            "-Dvertx.disableDnsResolver=true",
            "-Dvertx.disableContextTimings=true");

    private final Launcher launcher;
    private final Workspace workspace;
    private final String classPath;
    private @Nullable DetachedProcess process;
    private @Nullable String trouble;
    private long startedAt = System.nanoTime() - BETWEEN_STARTS.toNanos();
    private boolean hasAnswered;

    ProxyProcess(Launcher launcher, Workspace workspace, String classPath) {
        this.launcher = launcher;
        this.workspace = workspace;
        this.classPath = classPath;
    }

    void adopt() throws IOException, InterruptedException {
        process = launcher.adopt(workspace).orElse(null);
        hasAnswered = true;
    }

    boolean exists() {
        return process != null;
    }

    /** Returns whether it has been running, so that the state in its mailbox is its own. */
    boolean keepRunning(Mailbox mailbox) throws IOException, InterruptedException {
        Optional<Exit> exit = process == null ? Optional.empty() : process.awaitExit(Duration.ZERO);
        if (process != null && exit.isEmpty()) {
            return true;
        } else if (exit.isPresent()) {
            log.warn(
                    "The proxy {}, and is started again. Its output is in {}",
                    exit.get().description(),
                    workspace.folder());
            trouble = hasAnswered
                    ? null
                    : "it " + exit.get().description() + "; its output is in the folder proxy of the node's data";
            stop();
        }
        if (System.nanoTime() - startedAt >= BETWEEN_STARTS.toNanos()) {
            Files.deleteIfExists(mailbox.stateFile());
            start();
        }
        return false;
    }

    void answered() {
        hasAnswered = true;
        trouble = null;
    }

    /** Why it does not run, once that is more than a crash which a restart mends. */
    Optional<String> trouble() {
        return Optional.ofNullable(trouble);
    }

    void stop() throws IOException, InterruptedException {
        if (process != null) {
            process.stop(Duration.ofSeconds(2));
            process = null;
        }
    }

    private void start() throws IOException, InterruptedException {
        startedAt = System.nanoTime();
        hasAnswered = false;
        trouble =
                launcher.unavailable().orElse(classPath.isBlank() ? "slipway.node.proxy.class-path is empty" : trouble);
        if (launcher.unavailable().isPresent() || classPath.isBlank()) {
            return;
        }
        List<String> command =
                new ArrayList<>(List.of(Program.JAVA_HOME.resolve("bin/java").toString()));
        command.addAll(OPTIONS);
        command.addAll(List.of(
                "-cp", classPath, "dev.slipway.proxy.Proxy", workspace.folder().toString()));
        Map<String, String> variables = Program.baseEnvironment(workspace.folder());
        variables.put("MALLOC_ARENA_MAX", "1");
        try {
            process = launcher.launch(workspace, new Program(command, variables, workspace.folder()));
        } catch (StepFailure | IOException e) {
            trouble = e.getMessage();
            process = launcher.adopt(workspace).orElse(null);
            stop();
        }
    }
}
