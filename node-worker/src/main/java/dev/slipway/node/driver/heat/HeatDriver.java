package dev.slipway.node.driver.heat;

import dev.slipway.node.driver.Driver;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.Preparation;
import dev.slipway.node.driver.Steps;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.openstack.Clouds;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Figures;
import dev.slipway.node.unpack.ArtifactKind;
import dev.slipway.node.unpack.Unpacker;
import dev.slipway.schemas.journal.StackEntry;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.topic.ClusterFolder;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * One stack serves every version of an instance: a start creates or updates it, and a stop leaves it standing. The
 * instance's volume remembers it, so that it is deleted only when the orchestrator says that nothing will follow.
 *
 * @param dataFolder empty in a checkup, which belongs to no cluster
 */
@Component
record HeatDriver(Clouds clouds, Unpacker unpacker, Optional<ClusterFolder> dataFolder) implements Driver {

    /** Heat's own limit is an eighth of this, unless its operator has raised it. */
    private static final long MAX_TEMPLATE_BYTES = 4 << 20;

    /** Only the latest can still be undone, but a worker that starts may read older assignments again. */
    private static final int MAX_FOUND_BY = 100;

    @Override
    public WorkloadType type() {
        return WorkloadType.HEAT;
    }

    @Override
    public Optional<String> unavailable() {
        return clouds.unavailable();
    }

    @Override
    public List<String> remarks() {
        return List.of(
                "Stacks are made in the cloud of clouds.yaml, for the environments that are granted it. It has not been contacted.");
    }

    @Override
    public void prepare(Workspace workspace, Workload definition, Preparation preparation)
            throws StepFailure, IOException, InterruptedException {
        clouds.requireGrant(workspace.id().environment());
        try (CachedArtifact cached = preparation.fetch(
                Objects.requireNonNull(definition.getArtifact()).getSource())) {
            if (cached.size() > MAX_TEMPLATE_BYTES) {
                throw notATemplate(Figures.size(cached.size()) + ", more than any Heat takes");
            }
            if (unpacker.kindOf(cached.file(), "") != ArtifactKind.FILE) {
                throw notATemplate("an archive; a template must be one file, with nothing to get_file");
            }
            Files.writeString(
                    templateIn(workspace), Files.readString(cached.file()).replaceFirst("\\A\uFEFF", ""));
        } catch (CharacterCodingException e) {
            throw notATemplate("bytes that are not UTF-8");
        }
        // Refuses one whose secrets cannot be hidden, while the previous version still stands.
        templateFor(definition, workspace);
    }

    @Override
    public boolean isPrepared(Workspace workspace) {
        return Files.exists(templateIn(workspace));
    }

    @Override
    public Execution start(Launch launch, Steps steps) throws StepFailure, IOException, InterruptedException {
        Workspace workspace = launch.workspace();
        GenerationId id = workspace.id();
        clouds.requireGrant(id.environment());
        StackEntry entry = StackEntry.newBuilder()
                .setName(String.join(
                        ".", clouds.stackPrefix(), id.environment(), id.workload(), Integer.toString(id.replica())))
                .setNode(launch.node())
                .setCluster(dataFolder.flatMap(ClusterFolder::clusterId).orElse(null))
                .setStallTimeoutMillis(launch.definition().getStallTimeoutMillis())
                .build();
        // A stack keeps its name when the prefix changes.
        Path volume = Objects.requireNonNull(launch.volumes().get(Volumes.STACK));
        AvroFile.read(StackRun.entryIn(volume), StackEntry.class)
                .ifPresent(earlier -> entry.setName(earlier.getName()));

        Map<String, String> parameters = new HashMap<>(launch.definition().getParameters());
        parameters.putAll(launch.secretVariables());
        var run = new StackRun(clouds, workspace, entry);
        run.submit(templateFor(launch.definition(), workspace), parameters, volume, steps);
        return run;
    }

    /** One whose request Heat may not have is started again, which is an update that changes nothing at worst. */
    @Override
    public Optional<Execution> adopt(Workspace workspace) throws IOException {
        return StackRun.in(workspace, clouds).filter(StackRun::wasSubmitted).map(Execution.class::cast);
    }

    @Override
    public void remove(Workspace workspace) throws IOException, InterruptedException {
        Optional<StackRun> unanswered = StackRun.in(workspace, clouds);
        if (unanswered.isPresent()) {
            unanswered.get().stop(Duration.ZERO);
        }
    }

    @Override
    public void protectFromUndo(Path volume, String deploymentId) throws IOException {
        StackEntry entry = rememberedIn(volume).orElse(null);
        if (entry != null && !entry.getFoundBy().contains(deploymentId)) {
            entry.setFoundBy(Stream.concat(Stream.of(deploymentId), entry.getFoundBy().stream())
                    .limit(MAX_FOUND_BY)
                    .toList());
            AvroFile.write(StackRun.entryIn(volume), entry);
        }
    }

    /** Refusing an undo has the orchestrator list the stack as kept, so that it is new no more and can be purged. */
    @Override
    public void release(Path volume, @Nullable String deploymentId, Steps steps)
            throws StepFailure, IOException, InterruptedException {
        Optional<StackEntry> entry = rememberedIn(volume);
        if (entry.isEmpty()) {
            return;
        }
        try (var stack = new Stack(clouds, entry.get(), steps::note)) {
            if (deploymentId != null
                    && entry.get().getFoundBy().contains(deploymentId)
                    && stack.findOwn().isPresent()) {
                throw new StepFailure(
                        ErrorCode.START_FAILED,
                        "expected the stack %s to be new and found it older than this deployment, so it is kept until a purge"
                                .formatted(entry.get().getName()));
            }
            steps.enter(Stage.STOPPING, "Deleting the stack " + entry.get().getName(), null);
            Optional<Stack.State> left = stack.delete(event -> steps.enter(Stage.STOPPING, event.summary(), null));
            if (left.isPresent()) {
                throw new StepFailure(
                        ErrorCode.INTERNAL,
                        "expected Heat to delete the stack %s and found it %s; Heat's events say why"
                                .formatted(entry.get().getName(), left.get().status()));
            }
        }
    }

    private static Optional<StackEntry> rememberedIn(Path volume) throws IOException {
        return volume.endsWith(Volumes.STACK)
                ? AvroFile.read(StackRun.entryIn(volume), StackEntry.class)
                : Optional.empty();
    }

    private static String templateFor(Workload definition, Workspace workspace) throws StepFailure, IOException {
        return Template.hide(definition.getSecrets().keySet(), Files.readString(templateIn(workspace)));
    }

    private static Path templateIn(Workspace workspace) {
        return workspace.folder().resolve("template");
    }

    private static StepFailure notATemplate(String found) {
        return new StepFailure(ErrorCode.BAD_ARTIFACT, "expected a HOT template and found " + found);
    }
}
