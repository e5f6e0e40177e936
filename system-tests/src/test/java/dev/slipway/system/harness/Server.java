package dev.slipway.system.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A command that keeps running on a data folder, and can be stopped, killed and started again. */
public abstract sealed class Server implements AutoCloseable permits Platform, Worker {

    private final Path folder;
    private final Map<String, String> variables;
    private final List<Object> arguments;
    private int starts;
    private volatile @Nullable Run run;

    Server(Path folder, Map<String, String> variables, List<Object> arguments) {
        this.folder = folder;
        this.variables = variables;
        this.arguments = List.copyOf(arguments);
    }

    public Path data() {
        return data(folder);
    }

    static Path data(Path folder) {
        return folder.resolve("data");
    }

    /** The latest process. */
    public Run run() {
        return Objects.requireNonNull(run);
    }

    /** Starts the same command on the same folder, and returns once it is ready. */
    public void start() {
        startAdding();
    }

    /** The same, with further arguments for this once. */
    public void startAdding(Object... more) {
        Run started = launch(more);
        try {
            awaitReady(started);
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    /** As {@link #start}, but returns at once. */
    public Run launch(Object... more) {
        Run started = Program.start(
                folder.resolve("output-" + ++starts + ".txt"),
                variables,
                Stream.concat(arguments.stream(), Stream.of(more)).toList());
        run = started;
        return started;
    }

    abstract void awaitReady(Run started);

    public void stop() {
        run().stop();
    }

    public void kill() {
        run().kill();
    }

    /** Kills it, and then the workloads that it started, which would otherwise outlive the tests. */
    @Override
    public void close() {
        kill();
        workloads().forEach(ProcessHandle::destroyForcibly);
    }

    /** The processes that work in its folder. */
    public Stream<ProcessHandle> workloads() {
        return ProcessHandle.allProcesses().filter(this::worksInData);
    }

    private boolean worksInData(ProcessHandle process) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd"))
                    .startsWith(folder.toRealPath());
        } catch (IOException goneOrAnotherUsers) {
            return false;
        }
    }
}
