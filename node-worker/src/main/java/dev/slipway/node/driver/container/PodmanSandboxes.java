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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Gives each build a Podman with the settings that the node's containers have. */
@Component
final class PodmanSandboxes implements Sandboxes {

    private final ContainerDriver driver;
    private final Launcher launcher;
    private final Registries registries;
    private final Set<Path> storesInUse = new HashSet<>();

    PodmanSandboxes(ContainerDriver driver, Launcher launcher, Registries registries) {
        this.driver = driver;
        this.launcher = launcher;
        this.registries = registries;
    }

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
            clearAfter(workspace, Files.readSymbolicLink(link));
        }
        Files.deleteIfExists(link);
    }

    /** Another generation that builds in the store clears the rest when it is done. */
    private void clearAfter(Workspace workspace, Path store) throws IOException, InterruptedException {
        synchronized (storesInUse) {
            if (storesInUse.contains(store)) {
                new Container(driver.podmanIn(store), workspace).remove();
            } else {
                BuildSandbox.clear(driver.podmanIn(store), workspace);
            }
        }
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
        synchronized (storesInUse) {
            storesInUse.add(job.store());
        }
        try {
            return work.in(new BuildSandbox(podman, job, launcher, registries));
        } finally {
            synchronized (storesInUse) {
                storesInUse.remove(job.store());
            }
            abandon(job.workspace());
        }
    }

    /** Leads to the store for as long as that may have a container of this workspace. */
    private static Path linkIn(Workspace workspace) {
        return workspace.folder().resolve("sandbox");
    }
}
