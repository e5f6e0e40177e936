package dev.slipway.node.driver.container;

import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Sandboxes;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.container.oci.Registries;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Gives each build a Podman with the settings that the node's containers have. */
@Component
record PodmanSandboxes(ContainerDriver driver, Launcher launcher, Registries registries) implements Sandboxes {

    private interface Work {
        Optional<Exit> in(BuildSandbox sandbox) throws StepFailure, IOException, InterruptedException;
    }

    @Override
    public Optional<Exit> run(Job job, String image, List<String> command, Path checkout, Map<String, Path> caches)
            throws StepFailure, IOException, InterruptedException {
        return with(job, sandbox -> sandbox.run(image, command, checkout, caches));
    }

    @Override
    public Optional<Exit> buildImage(Job job, Path context, Path dockerfile, @Nullable String target, Path result)
            throws StepFailure, IOException, InterruptedException {
        return with(job, sandbox -> sandbox.buildImage(context, dockerfile, target, result));
    }

    @Override
    public void abandon(Workspace workspace) throws IOException, InterruptedException {
        Path link = linkIn(workspace);
        if (Files.isDirectory(link)) {
            Podman podman = driver.podmanIn(Files.readSymbolicLink(link));
            new Container(podman, workspace).remove();
        }
        Files.deleteIfExists(link);
    }

    private Optional<Exit> with(Job job, Work work) throws StepFailure, IOException, InterruptedException {
        Optional<String> obstacle = driver.unavailable();
        if (obstacle.isPresent()) {
            throw new StepFailure(
                    ErrorCode.BUILD_FAILED,
                    "expected a node that runs containers, to build in one, and found that " + obstacle.get());
        }
        Podman podman = driver.podmanIn(job.store());
        Files.createSymbolicLink(linkIn(job.workspace()), job.store());
        try {
            return work.in(new BuildSandbox(podman, job, launcher, registries));
        } finally {
            BuildSandbox.clear(podman, job.workspace());
            Files.delete(linkIn(job.workspace()));
        }
    }

    /** Leads to the store for as long as that may have a container of this workspace. */
    private static Path linkIn(Workspace workspace) {
        return workspace.folder().resolve("sandbox");
    }
}
