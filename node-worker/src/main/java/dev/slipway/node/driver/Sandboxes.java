package dev.slipway.node.driver;

import dev.slipway.node.failure.StepFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs builds in containers, which reach no more than a workload's do. What they print goes to the workspace's output. */
public interface Sandboxes {

    /**
     * @param store a folder for images and layers, which is this build's alone for now and may be kept for the next
     * @param secrets by the names under which the build gets them
     * @param trusted whether its plan may run processes on this node anyway
     */
    record Job(
            Workspace workspace,
            Path store,
            Map<String, String> env,
            Map<String, String> secrets,
            boolean trusted,
            Duration stallTimeout,
            Preparation preparation) {

        @Override
        public String toString() {
            return "the build of " + workspace.id();
        }
    }

    /**
     * Empty if it fell silent.
     *
     * @param checkout the working folder, which has the same path inside
     * @param caches the node's folders, by their paths inside, which may start with {@code ~}
     */
    Optional<Exit> run(Job job, String image, List<String> command, Path checkout, Map<String, Path> caches)
            throws StepFailure, IOException, InterruptedException;

    /**
     * Empty if it fell silent.
     *
     * @param result a new folder, which gets the manifest, and the configuration and the layers under their digests
     */
    Optional<Exit> buildImage(Job job, Path context, Path dockerfile, @Nullable String target, Path result)
            throws StepFailure, IOException, InterruptedException;

    /** Ends what a build may have left when its worker was killed. */
    void abandon(Workspace workspace) throws IOException, InterruptedException;
}
