package dev.slipway.node.driver.detached;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.schemas.journal.ProcessEntry;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.status.ErrorCode;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Starts programs in sessions of their own, each below a small shell that records its exit code and its output, and finds them again
 * after the worker has restarted. One workspace runs one program at a time. Thread-safe.
 */
@Component
public final class Launcher {

    private static final Logger log = LoggerFactory.getLogger(Launcher.class);
    static final String SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";

    private final ProcessTable table = new ProcessTable();
    private final Optional<Path> setsid = find("setsid", SYSTEM_PATH, Path.of("/"));
    private final String bootId;
    private final Cgroups cgroups;
    private final long maxOutputBytes;

    public Launcher(NodeSettings settings) throws IOException {
        maxOutputBytes = settings.output().maxBytes();
        Path boot = Path.of("/proc/sys/kernel/random/boot_id");
        bootId = Files.isReadable(boot) ? Files.readAllLines(boot).get(0) : "";
        cgroups = settings.useCgroups() ? Cgroups.discover() : Cgroups.none();
        List<String> unenforced = cgroups.unenforced(new Resources(1L, 1L));
        if (!unenforced.isEmpty()) {
            log.warn(
                    "Limits on {} are reserved but not enforced: this worker has no control group for them",
                    String.join(" and ", unenforced));
        }
    }

    /** The executable file that a shell in this folder and with this PATH would take for the name. */
    public static Optional<Path> find(String name, String searchPath, Path folder) {
        Stream<Path> places = name.contains("/")
                ? Stream.of(folder)
                : Arrays.stream(searchPath.split(":")).map(folder::resolve);
        return places.map(place -> place.resolve(name))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** Why nothing can be launched on this machine, if that is so. */
    public Optional<String> unavailable() {
        if (bootId.isEmpty()) {
            return Optional.of("it needs Linux, with /proc mounted");
        }
        if (setsid.isEmpty()) {
            return Optional.of("setsid is missing: install util-linux");
        }
        return OutputCopier.TOOLS.stream()
                .filter(tool -> find(tool, SYSTEM_PATH, Path.of("/")).isEmpty())
                .findFirst()
                .map(tool -> tool + " is missing: install coreutils");
    }

    /** Which of "cpu" and "memory" these limits ask for and this machine cannot enforce. */
    public List<String> unenforced(Resources limits) {
        return cgroups.unenforced(limits);
    }

    /** If this fails or is cut short, {@link #adopt} finds what there is to stop. */
    public DetachedProcess launch(Workspace workspace, Program program)
            throws StepFailure, IOException, InterruptedException {
        String mark = DetachedProcess.markOf(workspace);
        List<Cgroup> groups = cgroups.plan(mark, program.limits());
        var builder = new ProcessBuilder(Stream.concat(
                                Stream.of(setsid.orElseThrow().toString()),
                                DetachedProcess.shellCommand(workspace).stream())
                        .toList())
                .directory(new File("/"));
        builder.environment().clear();
        Process shell = builder.start();
        try (InputStream answer = shell.getInputStream();
                OutputStream script = shell.getOutputStream()) {
            // The pipe is for the program's output. A program that changes its user may open it anew too.
            shell.getErrorStream().close();
            new File("/proc/" + shell.pid() + "/fd/2").setWritable(true, false);
            long startTicks = ProcessFacts.of(shell.pid())
                    .orElseThrow(() -> new IOException("/bin/sh did not start"))
                    .startTicks();
            var entry = new ProcessEntry(
                    shell.pid(),
                    startTicks,
                    bootId,
                    groups.stream().map(group -> group.folder().toString()).toList());
            var process = new DetachedProcess(workspace, entry, shell, true, table);
            process.record();
            cgroups.create(mark, program.limits());

            Map<String, String> environment = new TreeMap<>(program.environment());
            environment.put(ProcessTable.MARK, mark);
            var marked = new Program(program.command(), environment, program.workingFolder(), program.limits());
            List<Path> doors = groups.stream().map(Cgroup::door).toList();
            String copier = OutputCopier.script(workspace.output(), maxOutputBytes, SYSTEM_PATH);
            script.write(
                    LaunchScript.of(marked, doors, copier, process.exitFile()).getBytes(StandardCharsets.UTF_8));
            script.flush();
            String line = new BufferedReader(new InputStreamReader(answer, StandardCharsets.UTF_8), 256).readLine();
            if (!LaunchScript.STARTED.equals(line)) {
                throw new StepFailure(
                        ErrorCode.START_FAILED,
                        "could not set up the process: " + Objects.requireNonNullElse(line, "its shell ended"));
            }
            return process;
        }
    }

    /** Runs a program to its end, and keeps so many bytes of its output. Empty if it had to be killed. */
    public Optional<BriefRun.Result> runBriefly(Program program, Duration timeout, int mostBytes)
            throws StepFailure, IOException, InterruptedException {
        return new BriefRun(setsid.orElseThrow(), table).run(program, timeout, mostBytes);
    }

    /** @param terminal null for plain pipes */
    public AttachedRun attach(Program program, AttachedRun.@Nullable Terminal terminal)
            throws StepFailure, IOException {
        return new AttachedRun(setsid.orElseThrow(), table, program, terminal);
    }

    /** The program that was launched here and has not been stopped, even if it has ended since. */
    public Optional<DetachedProcess> adopt(Workspace workspace) throws IOException, InterruptedException {
        ProcessEntry entry = AvroFile.read(DetachedProcess.entryFile(workspace), ProcessEntry.class)
                .orElse(null);
        if (entry == null) {
            return Optional.empty();
        }
        var process =
                new DetachedProcess(workspace, entry, null, entry.getBootId().equals(bootId), table);
        if (process.neverRan()) {
            process.stop(Duration.ZERO);
            return Optional.empty();
        }
        return Optional.of(process);
    }

    /**
     * Writes the record of a launch anew if it has been deleted. The program is found by its control groups and its
     * mark, and its shell leads their session. Without a shell, {@link #adopt} finds an exit that nobody saw.
     */
    public void recover(Workspace workspace) throws IOException {
        if (Files.exists(DetachedProcess.entryFile(workspace))) {
            return;
        }
        String mark = DetachedProcess.markOf(workspace);
        Set<Long> members =
                new HashSet<>(table.family(mark, workspace.output().file(0).toString(), -1, -1));
        List<String> groups = new ArrayList<>();
        for (Cgroup group : cgroups.plan(mark, new Resources(1L, 1L))) {
            if (Files.exists(group.folder())) {
                groups.add(group.folder().toString());
                members.addAll(group.members());
            }
        }
        ProcessEntry entry = members.stream()
                .flatMap(pid -> ProcessFacts.of(pid).stream())
                .flatMap(member -> ProcessFacts.of(member.session()).stream())
                .filter(leader -> leader.command().equals(DetachedProcess.shellCommand(workspace)))
                .findFirst()
                .map(shell -> new ProcessEntry(shell.pid(), shell.startTicks(), bootId, groups))
                .orElseGet(() -> new ProcessEntry(-1L, 0L, bootId, groups));
        Files.createDirectories(workspace.folder());
        AvroFile.write(DetachedProcess.entryFile(workspace), entry);
    }
}
