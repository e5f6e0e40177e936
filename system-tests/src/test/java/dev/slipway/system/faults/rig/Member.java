package dev.slipway.system.faults.rig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.SharedClasses;
import dev.slipway.system.harness.SmallDisk;
import dev.slipway.system.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One process of a cluster, under a supervisor: if it ends by itself, that is noted and it is started again. */
public final class Member implements AutoCloseable {

    private static final int MOST_CRASHES = 5;

    private final String name;
    private final Path folder;
    private final ProcessBuilder command;
    private final BooleanSupplier up;
    private final List<String> crashes = new CopyOnWriteArrayList<>();
    private Process process;
    private SmallDisk disk;
    private boolean mayEnd;

    Member(String name, Path folder, ProcessBuilder command, BooleanSupplier up) {
        this.name = name;
        this.folder = Unchecked.get(() -> Files.createDirectories(folder));
        this.command =
                command.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(output().toFile()));
        this.up = up;
    }

    /** Runs a main class of these tests on the libraries that Slipway ships with. */
    static ProcessBuilder java(Class<?> main, Object... arguments) {
        Path classes = Path.of(Unchecked.get(
                () -> main.getProtectionDomain().getCodeSource().getLocation().toURI()));
        List<String> words = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dlogback.configurationFile=" + classes.resolve("rig-logging.xml"),
                "-cp",
                SharedClasses.classPath() + ":" + classes));
        SharedClasses.option().ifPresent(words::add);
        words.add(main.getName());
        Arrays.stream(arguments).map(Object::toString).forEach(words::add);
        return new ProcessBuilder(words);
    }

    public String name() {
        return name;
    }

    public List<String> crashes() {
        return List.copyOf(crashes);
    }

    public synchronized long pid() {
        return process.pid();
    }

    /** For every later start, in place of the {@code bin/slipway} that it has. */
    public void useProgram(Path launcher) {
        command.command().replaceAll(word -> word.endsWith("/slipway") ? launcher.toString() : word);
    }

    /** For every later start. */
    void addArguments(String... arguments) {
        command.command().addAll(List.of(arguments));
    }

    /** Returns at once. */
    public synchronized void start() {
        Process started = Unchecked.get(command::start);
        process = started;
        mayEnd = false;
        started.onExit().thenRun(() -> restartIfCurrent(started));
    }

    public void awaitUp() {
        Patience.await(name + " is up; see " + output())
                .atMost(Rig.PATIENCE)
                .pollInterval(Duration.ofMillis(500))
                .until(up::getAsBoolean);
    }

    /** SIGKILL. */
    public void kill() {
        end(Process::destroyForcibly);
    }

    /** SIGTERM. */
    public void stop() {
        end(Process::destroy);
    }

    public void pause() {
        signal("STOP");
    }

    public void resume() {
        signal("CONT");
    }

    /** Deletes what a gateway or an orchestrator keeps on its own disk. */
    public void wipe() {
        Rig.run("find", fromOutside(folder.resolve("data")) + "/", "-mindepth", "1", "-delete");
    }

    /** Where this JVM finds a path in its data folder. */
    Path fromOutside(Path path) {
        return disk == null ? path : disk.fromOutside(path);
    }

    /** Before its first start. */
    void keepDataOnDiskOf(int mebibytes) {
        disk = new SmallDisk(folder.resolve("data"), mebibytes);
        command.command().addAll(0, disk.entrance());
    }

    public SmallDisk disk() {
        return disk;
    }

    /** Until its next start, an end of its own is no crash, and it is left down. */
    public synchronized void expectItsEnd() {
        mayEnd = true;
    }

    @Override
    public void close() {
        kill();
        if (disk != null) {
            disk.close();
        }
    }

    private void end(Consumer<Process> how) {
        Process ending;
        synchronized (this) {
            ending = process;
            process = null;
        }
        if (ending != null) {
            how.accept(ending);
            boolean ended = Unchecked.get(() -> ending.waitFor(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS));
            ending.destroyForcibly();
            assertThat(ended).as("%s has ended; see %s", name, output()).isTrue();
        }
    }

    private synchronized void signal(String signal) {
        Rig.run("kill", "-" + signal, Long.toString(process.pid()));
    }

    private synchronized void restartIfCurrent(Process ended) {
        if (ended == process && !mayEnd) {
            crashes.add("%s exited with %d at %s; see %s".formatted(name, ended.exitValue(), Instant.now(), output()));
            if (crashes.size() < MOST_CRASHES) {
                start();
            }
        }
    }

    private Path output() {
        return folder.resolve("output.txt");
    }
}
