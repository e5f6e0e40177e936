package dev.slipway.node.driver.detached;

import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.schemas.journal.ProcessEntry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A launched program with all its descendants. It has ended when the shell that waits for it has. */
public final class DetachedProcess implements Execution {

    /** A process that is not our child sends no word of its end. */
    private static final long ADOPTED_POLL_MILLIS = 1000;

    private static final long LONGEST_STOP_POLL_MILLIS = 200;

    /** After an exit. It runs out only if a descendant still has the output open. */
    private static final Duration TIME_FOR_LAST_OUTPUT = Duration.ofSeconds(1);

    /** After a stop. It runs out only if the disk hangs, or a descendant has got away. */
    private static final Duration TIME_FOR_COPIER = Duration.ofSeconds(5);

    private final Workspace workspace;
    private final ProcessEntry entry;
    private final @Nullable Process child;
    private final boolean sameBoot;
    private final ProcessTable table;
    private final List<Cgroup> groups;

    DetachedProcess(
            Workspace workspace, ProcessEntry entry, @Nullable Process child, boolean sameBoot, ProcessTable table) {
        this.workspace = workspace;
        this.entry = entry;
        this.child = child;
        this.sameBoot = sameBoot;
        this.table = table;
        groups = entry.getCgroups().stream()
                .map(folder -> new Cgroup(Path.of(folder)))
                .toList();
    }

    /** Unique on the machine, also among several workers. */
    static String markOf(Workspace workspace) {
        return "slipway-" + UUID.nameUUIDFromBytes(workspace.folder().toString().getBytes(StandardCharsets.UTF_8));
    }

    static List<String> shellCommand(Workspace workspace) {
        return List.of("/bin/sh", "-s", "slipway", workspace.id().toString());
    }

    static Path entryFile(Workspace workspace) {
        return workspace.folder().resolve("process.avro");
    }

    @Override
    public Optional<Exit> awaitExit(Duration timeout) throws InterruptedException {
        if (child != null) {
            return child.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS) ? Optional.of(exit()) : Optional.empty();
        }
        for (long left = timeout.toMillis(); shellLives(); left -= ADOPTED_POLL_MILLIS) {
            if (left <= 0) {
                return Optional.empty();
            }
            Thread.sleep(Math.min(left, ADOPTED_POLL_MILLIS));
        }
        return Optional.of(exit());
    }

    @Override
    public Optional<Instant> endedAt() {
        return exitFile().codeWrittenAt();
    }

    @Override
    public OptionalLong firstProcess() {
        return shellLives() ? OptionalLong.of(entry.getPid()) : OptionalLong.empty();
    }

    /** Every process gets SIGTERM once. Those that they start to clean up with are left alone until the grace is over. */
    @Override
    public void stop(Duration grace) throws IOException, InterruptedException {
        long began = System.nanoTime();
        Set<Long> members = members();
        parentsFirst(members).forEach(ProcessHandle::destroy);
        while (!members.isEmpty() || shellLives() || !groups.stream().allMatch(Cgroup::remove)) {
            long elapsed = Duration.ofNanos(System.nanoTime() - began).toMillis();
            if (elapsed >= grace.toMillis()) {
                members.forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
                if (members.isEmpty() && shellLives()) {
                    ProcessHandle.of(entry.getPid()).ifPresent(ProcessHandle::destroyForcibly);
                }
            }
            Thread.sleep(Math.min(2 + elapsed / 4, LONGEST_STOP_POLL_MILLIS));
            members = members();
        }
        awaitCopier(TIME_FOR_COPIER);
        copier().flatMap(copier -> ProcessHandle.of(copier.pid())).ifPresent(copier -> {
            List<ProcessHandle> tools = copier.children().toList();
            copier.destroyForcibly();
            tools.forEach(ProcessHandle::destroyForcibly);
        });
        awaitCopier(TIME_FOR_COPIER);
        Files.deleteIfExists(entryFile(workspace));
    }

    /** Java has no call for these signals. A process that is stopped while paused ends only when its grace is over. */
    public void setPaused(boolean paused) throws IOException, InterruptedException {
        List<String> kill = Stream.concat(
                        Stream.of("/bin/sh", "-c", "kill -s \"$0\" \"$@\"", paused ? "STOP" : "CONT"),
                        members().stream().map(String::valueOf))
                .toList();
        // It complains of those that have ended meanwhile.
        new ProcessBuilder(kill)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start()
                .waitFor();
    }

    /** Comes before the shell is told what to run, so that nothing runs that could not be found again. */
    void record() throws IOException {
        exitFile().reserve();
        AvroFile.write(entryFile(workspace), entry);
    }

    ExitFile exitFile() {
        return new ExitFile(workspace.folder().resolve("exit-code"));
    }

    /** Whether the shell ended without its script. After a reboot its file proves nothing. */
    boolean neverRan() throws InterruptedException {
        for (int i = 0; i < 100 && shellLives() && !exitFile().hasBegun(); i++) {
            Thread.sleep(10);
        }
        return sameBoot && !shellLives() && !exitFile().hasBegun();
    }

    /** A script whose child ends first would run on to its own end, and never get to its trap. */
    private static List<ProcessHandle> parentsFirst(Set<Long> members) {
        Map<Long, List<ProcessHandle>> byDepth = members.stream()
                .flatMap(pid -> ProcessHandle.of(pid).stream())
                .collect(Collectors.groupingBy(DetachedProcess::depth, TreeMap::new, Collectors.toList()));
        return byDepth.values().stream().flatMap(List::stream).toList();
    }

    private static long depth(ProcessHandle process) {
        return Stream.iterate(process.parent(), Optional::isPresent, above -> above.flatMap(ProcessHandle::parent))
                .count();
    }

    private boolean shellLives() {
        return sameBoot
                && ProcessFacts.of(entry.getPid())
                        .filter(facts -> facts.startTicks() == entry.getStartTicks())
                        .isPresent();
    }

    /** Without the shell. */
    private Set<Long> members() throws IOException {
        Set<Long> members = new HashSet<>();
        if (groups.isEmpty()) {
            // Linux gives no process the number of a session that has members, so ours can only have been reused if
            // the worker was away when its shell ended.
            boolean ours = shellLives()
                    || (child != null && ProcessFacts.of(entry.getPid()).isEmpty());
            Optional<ProcessFacts> copier = copier();
            members.addAll(table.family(
                    markOf(workspace),
                    copier.map(ProcessFacts::input)
                            .filter(pipe -> pipe.startsWith("pipe:"))
                            .orElseGet(() -> workspace.output().file(0).toString()),
                    ours ? entry.getPid() : -1,
                    copier.map(ProcessFacts::pid).orElse(-1L)));
        }
        for (Cgroup group : groups) {
            members.addAll(group.members());
        }
        if (shellLives()) {
            members.remove(entry.getPid());
        }
        return members;
    }

    /** Linux gives no process the number of a session that has members, so one in the shell's is no stranger. */
    private Optional<ProcessFacts> copier() {
        return exitFile()
                .copier()
                .map(ProcessFacts::of)
                .orElseGet(this::unrecordedCopier)
                .filter(facts -> sameBoot && facts.session() == entry.getPid());
    }

    /** Its record goes with the folder. It is the first fork of the shell, and still has the shell's command line. */
    private Optional<ProcessFacts> unrecordedCopier() {
        return table.session(entry.getPid()).stream()
                .filter(facts ->
                        facts.pid() != entry.getPid() && facts.command().equals(shellCommand(workspace)))
                .min(Comparator.comparingLong(ProcessFacts::startTicks).thenComparingLong(ProcessFacts::pid));
    }

    private void awaitCopier(Duration timeout) throws InterruptedException {
        long began = System.nanoTime();
        for (long elapsed = 0;
                elapsed < timeout.toMillis() && copier().isPresent();
                elapsed = Duration.ofNanos(System.nanoTime() - began).toMillis()) {
            Thread.sleep(1 + elapsed / 4);
        }
    }

    /** Whoever learns of the exit finds all that was printed before it. */
    private Exit exit() throws InterruptedException {
        awaitCopier(TIME_FOR_LAST_OUTPUT);
        Integer code = exitFile().code().orElse(null);
        if (child != null && !Files.exists(exitFile().path())) {
            // The folder has gone. The shell ends with the program's code, which only its parent can see.
            code = child.exitValue();
        }
        return new Exit(code, code != null && groups.stream().anyMatch(Cgroup::ranOutOfMemory));
    }
}
