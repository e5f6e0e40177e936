package dev.slipway.node.driver.process;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Driver;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.Meter;
import dev.slipway.node.driver.Preparation;
import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.driver.Steps;
import dev.slipway.node.driver.Variables;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.unpack.ArtifactKind;
import dev.slipway.node.unpack.Unpacker;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.stereotype.Component;

/** Runs a command, a binary, a JAR, a WAR or the content of an archive, as the worker's user and without isolation. */
@Component
@EnableConfigurationProperties(Tomcat.class)
final class ProcessDriver implements Driver {

    private final boolean allowed;
    private final Launcher launcher;
    private final Unpacker unpacker;
    private final Tomcat tomcat;

    ProcessDriver(NodeSettings settings, Launcher launcher, Unpacker unpacker, Tomcat tomcat) {
        this.tomcat = tomcat;
        this.allowed = settings.allowProcesses();
        this.launcher = launcher;
        this.unpacker = unpacker;
    }

    @Override
    public WorkloadType type() {
        return WorkloadType.PROCESS;
    }

    @Override
    public Optional<String> unavailable() {
        return allowed
                ? launcher.unavailable()
                : Optional.of(
                        "processes have no isolation and are off: set slipway.node.allow-processes=true, or join with an invite that has --allow-processes");
    }

    @Override
    public List<String> remarks() {
        List<String> remarks = new ArrayList<>();
        remarks.add(
                tomcat.isInstalled()
                        ? "JARs and WARs run on Java " + Runtime.version().feature() + "."
                        : "WARs do not run: slipway.node.tomcat.class-path is empty.");
        List<String> unenforced = launcher.unenforced(new Resources(1L, 1L));
        if (!unenforced.isEmpty()) {
            remarks.add("Limits on " + String.join(" and ", unenforced)
                    + " are not enforced; that needs root, or a systemd unit with Delegate=yes.");
        }
        return remarks;
    }

    @Override
    public void prepare(Workspace workspace, Workload definition, Preparation preparation)
            throws StepFailure, IOException, InterruptedException {
        Files.createDirectories(workspace.work());
        Artifact artifact = definition.getArtifact();
        if (artifact != null) {
            try (CachedArtifact cached = preparation.fetch(artifact.getSource())) {

                install(cached, artifact, definition, workspace, preparation);
            }
        }
        List<String> unenforced = launcher.unenforced(definition.getResources());
        if (!unenforced.isEmpty()) {
            preparation.note("This node reserves " + String.join(" and ", unenforced)
                    + " but cannot enforce the limit: it has no control group for that");
        }
    }

    @Override
    public boolean isPrepared(Workspace workspace) {
        return Files.isDirectory(workspace.work());
    }

    @Override
    public void recover(Workspace workspace) throws IOException {
        launcher.recover(workspace);
    }

    @Override
    public Execution start(Launch launch, Steps steps) throws StepFailure, IOException, InterruptedException {
        Workspace workspace = launch.workspace();
        Workload definition = launch.definition();
        steps.enter(
                Stage.STARTING,
                definition.getLifecycle() == Lifecycle.JOB ? "Running the job" : "Starting the process",
                null);
        Variables variables = launch.variables();
        var folder = new WorkingFolder(workspace.work());
        folder.link(definition.getVolumes(), launch.volumes(), steps);
        folder.write(variables.files(), new SecretFiles(workspace));

        Map<String, String> environment = environmentOf(launch);
        List<String> command =
                new ArrayList<>(definition.getCommand().isEmpty() ? launcherOf(launch) : variables.command());
        command.set(0, folder.executable(command.get(0), environment.getOrDefault("PATH", "")));
        command.addAll(variables.args());
        return launcher.launch(
                workspace, new Program(command, environment, workspace.work(), definition.getResources()));
    }

    @Override
    public Program beside(Launch launch, List<String> command) {
        return new Program(
                launch.variables().words(command),
                environmentOf(launch),
                launch.workspace().work());
    }

    @Override
    public Optional<Execution> adopt(Workspace workspace) throws IOException, InterruptedException {
        return launcher.adopt(workspace).map(Execution.class::cast);
    }

    private static Map<String, String> environmentOf(Launch launch) {
        Map<String, String> environment =
                Program.baseEnvironment(launch.workspace().work());
        environment.putAll(launch.variables().environment());
        return environment;
    }

    private void install(
            CachedArtifact cached, Artifact artifact, Workload definition, Workspace workspace, Preparation preparation)
            throws StepFailure, IOException, InterruptedException {
        String fileName = artifact.getSource().getFileName();
        ArtifactKind kind = unpacker.kindOf(cached.file(), fileName);
        boolean hasCommand = !definition.getCommand().isEmpty();
        if (kind == ArtifactKind.WAR && !hasCommand) {
            tomcat.check(definition);
        }
        try (Turns.Turn unused = preparation.awaitDiskTurn()) {
            var meter = new Meter(cached.size());
            LongConsumer progress = bytes -> {};
            if (kind == ArtifactKind.ARCHIVE || kind == ArtifactKind.COMPRESSED) {
                preparation.enter(
                        Stage.UNPACKING,
                        kind == ArtifactKind.ARCHIVE ? "Unpacking the archive" : "Decompressing the file",
                        meter.at(0));
                progress = bytes -> preparation.progress(meter.at(bytes));
            }
            unpacker.unpack(cached.file(), fileName, artifact.getStrip(), workspace.work(), progress);
        }
        if (kind == ArtifactKind.ARCHIVE && !hasCommand) {
            throw new StepFailure(
                    ErrorCode.START_FAILED, "expected a command, since the artifact is an archive, and found none");
        }
        // While the previous version still runs.
        String program = hasCommand ? definition.getCommand().get(0) : Unpacker.nameIn(workspace.work(), fileName);
        if (!definition.getFiles().containsKey(program.replaceFirst("^\\./", ""))
                && (program.contains("/") || !hasCommand)) {
            new WorkingFolder(workspace.work()).requireRunnable(program);
        }
    }

    /** How an artifact that is one file runs without a command. */
    private List<String> launcherOf(Launch launch) throws StepFailure, IOException {
        Artifact artifact = launch.definition().getArtifact();
        if (artifact == null) {
            throw new StepFailure(ErrorCode.START_FAILED, "expected a command or an artifact and found neither");
        }
        String fileName =
                Unpacker.nameIn(launch.workspace().work(), artifact.getSource().getFileName());
        String file = "./" + fileName;
        String java = Program.JAVA_HOME.resolve("bin/java").toString();
        return switch (unpacker.kindOf(launch.workspace().work().resolve(fileName), fileName)) {
            case JAR -> List.of(java, "-jar", file);
            case WAR ->
                Stream.concat(Stream.of(java), tomcat.arguments(file, launch).stream())
                        .toList();
            case FILE, ARCHIVE, COMPRESSED -> List.of(file);
        };
    }
}
