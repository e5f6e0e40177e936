package dev.slipway.node.driver.process;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Driver;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.Meter;
import dev.slipway.node.driver.Preparation;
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
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.springframework.stereotype.Component;

/** Runs a command, a binary, a JAR or the content of an archive, as the worker's user and without isolation. */
@Component
final class ProcessDriver implements Driver {

    private static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));

    private final boolean allowed;
    private final Launcher launcher;
    private final Unpacker unpacker;

    ProcessDriver(NodeSettings settings, Launcher launcher, Unpacker unpacker) {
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
                : Optional.of("processes have no isolation and are off: set slipway.node.allow-processes=true");
    }

    @Override
    public void prepare(Workspace workspace, Workload definition, Preparation preparation)
            throws StepFailure, IOException, InterruptedException {
        Files.createDirectories(workspace.work());
        Artifact artifact = definition.getArtifact();
        if (artifact != null) {
            try (CachedArtifact cached = preparation.fetch(artifact.getSource())) {
                preparation.verified(cached.sha256());
                install(cached, artifact, !definition.getCommand().isEmpty(), workspace, preparation);
            }
        }
        List<String> unenforced = launcher.unenforced(definition.getResources());
        if (!unenforced.isEmpty()) {
            preparation.note("This node reserves " + String.join(" and ", unenforced)
                    + " but cannot enforce the limit: it has no control group for that");
        }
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
        folder.write(variables.files());

        Map<String, String> environment = baseEnvironment(workspace);
        environment.putAll(variables.environment());
        List<String> command = new ArrayList<>(
                definition.getCommand().isEmpty() ? launcherOf(definition, workspace) : variables.command());
        command.set(0, folder.executable(command.get(0), environment.getOrDefault("PATH", "")));
        command.addAll(variables.args());
        return launcher.launch(
                workspace, new Program(command, environment, workspace.work(), definition.getResources()));
    }

    @Override
    public Optional<Execution> adopt(Workspace workspace) throws IOException, InterruptedException {
        return launcher.adopt(workspace).map(Execution.class::cast);
    }

    private void install(
            CachedArtifact cached, Artifact artifact, boolean hasCommand, Workspace workspace, Preparation preparation)
            throws StepFailure, InterruptedException {
        String fileName = artifact.getSource().getFileName();
        ArtifactKind kind = unpacker.kindOf(cached.file(), fileName);
        if (kind == ArtifactKind.WAR) {
            throw new StepFailure(
                    ErrorCode.BAD_ARTIFACT,
                    "expected a program, a JAR or an archive and found a WAR, which this release cannot run");
        }
        try (Turns.Turn unused = preparation.awaitDiskTurn()) {
            var meter = new Meter(cached.size());
            LongConsumer progress = bytes -> {};
            if (kind == ArtifactKind.ARCHIVE) {
                preparation.enter(Stage.UNPACKING, "Unpacking the archive", meter.at(0));
                progress = bytes -> preparation.progress(meter.at(bytes));
            }
            unpacker.unpack(cached.file(), fileName, artifact.getStrip(), workspace.work(), progress);
        }
        if (kind == ArtifactKind.ARCHIVE && !hasCommand) {
            throw new StepFailure(
                    ErrorCode.START_FAILED, "expected a command, since the artifact is an archive, and found none");
        }
    }

    /** How an artifact that is one file runs without a command. */
    private List<String> launcherOf(Workload definition, Workspace workspace) throws StepFailure {
        Artifact artifact = definition.getArtifact();
        if (artifact == null) {
            throw new StepFailure(ErrorCode.START_FAILED, "expected a command or an artifact and found neither");
        }
        String fileName = artifact.getSource().getFileName();
        return unpacker.kindOf(workspace.work().resolve(fileName), fileName) == ArtifactKind.JAR
                ? List.of(JAVA_HOME.resolve("bin/java").toString(), "-jar", "./" + fileName)
                : List.of("./" + fileName);
    }

    /** Of the worker's own variables, only those that say where programs are and how to write text and time. */
    private static Map<String, String> baseEnvironment(Workspace workspace) {
        Map<String, String> own = System.getenv();
        Map<String, String> environment = new TreeMap<>();
        environment.put(
                "PATH", JAVA_HOME.resolve("bin") + ":" + own.getOrDefault("PATH", "/usr/local/bin:/usr/bin:/bin"));
        environment.put("JAVA_HOME", JAVA_HOME.toString());
        environment.put("HOME", workspace.work().toString());
        environment.put("LANG", own.getOrDefault("LANG", "C.UTF-8"));
        if (own.containsKey("TZ")) {
            environment.put("TZ", own.get("TZ"));
        }
        return environment;
    }
}
