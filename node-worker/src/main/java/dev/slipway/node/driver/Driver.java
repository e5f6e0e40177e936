package dev.slipway.node.driver;

import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs one type of workload. To add a type, make a bean of this in a package of its own, and extend {@code
 * DriverContract} in its tests.
 *
 * <p>A driver keeps no state in memory: what it must remember is in the workspace, because the worker may be killed at
 * any point. Calls for one workspace come from one thread, and an interrupt cancels them. Whatever a call leaves half
 * done, {@link #adopt} and {@link #remove} must cope with.
 */
public interface Driver {

    WorkloadType type();

    /** Why this machine cannot run the type and what to install, if it cannot. Asked when the worker starts. */
    Optional<String> unavailable();

    /** As {@link #unavailable}, from a fresh look. Asked now and then, on a thread of its own, until the type works. */
    default Optional<String> tryAgain() throws InterruptedException {
        return unavailable();
    }

    /** What people should know about how an available type runs on this machine, a sentence each. */
    default List<String> remarks() {
        return List.of();
    }

    /**
     * Does all that can be done while the previous version still runs: fetching, verifying and unpacking. The workspace
     * is empty.
     */
    void prepare(Workspace workspace, Workload definition, Preparation preparation)
            throws StepFailure, IOException, InterruptedException;

    /** Whether what {@link #prepare} left is still there. If not, the workspace is removed and prepared again. */
    boolean isPrepared(Workspace workspace);

    /**
     * The workspace has been deleted after a start, wholly or in part. Writes back what {@link #adopt} needs to find
     * whatever still runs.
     */
    default void recover(Workspace workspace) throws IOException {}

    /**
     * Starts the workload, so that it outlives the worker and adds what it prints to {@link Workspace#output()}. It
     * is called again for each restart, once the last execution has been stopped. The driver reports STARTING
     * itself, after any other stage that its start goes through.
     */
    Execution start(Launch launch, Steps steps) throws StepFailure, IOException, InterruptedException;

    /** Those that a prepared workload is to be started with. */
    default Map<String, Port> ports(Workspace workspace, Workload definition) throws StepFailure, IOException {
        return definition.getPorts();
    }

    /** As the workload sees them. */
    default Variables variables(Launch launch) {
        return launch.variables();
    }

    /** A command as it runs beside the started workload: in its container, or with its folder and its variables. */
    default Program beside(Launch launch, List<String> command) throws StepFailure, IOException {
        throw new StepFailure(ErrorCode.START_FAILED, "expected a process or a container to run a command in");
    }

    /** The same for a command that reads its input, perhaps from a terminal. */
    default Program attached(Launch launch, List<String> command, boolean terminal) throws StepFailure, IOException {
        return beside(launch, command);
    }

    /** A command as it runs with a right to every file in a volume, if this type writes to them as other users. */
    default Optional<Program> asOwnerOfVolumes(List<String> command, Path folder) throws IOException {
        return Optional.empty();
    }

    /** For a prepared workload. */
    default Optional<ImageCheck> imageCheck(Workspace workspace) throws StepFailure, IOException {
        return Optional.empty();
    }

    /** The execution that was started here and has not been stopped, even if it has ended since. */
    Optional<Execution> adopt(Workspace workspace) throws IOException, InterruptedException;

    /**
     * Removes what the driver keeps outside the workspace, which the caller then deletes. Nothing is running, and
     * perhaps nothing ever was.
     */
    default void remove(Workspace workspace) throws IOException, InterruptedException {}

    /**
     * A deployment takes this volume for new, so its undo may {@link #release} it. Whatever the volume stands for
     * already, as on a node that was forgotten or has changed clusters, must outlive that. The folder may not exist.
     * It is called on the thread that reads assignments, and must be quick.
     */
    default void protectFromUndo(Path volume, String deploymentId) throws IOException {}

    /**
     * Ends what a volume stands for outside the node, before the volume is deleted. It is called for every volume, of
     * any type. A failure leaves the volume, and fails the deployment that asked.
     */
    default void release(Path volume, @Nullable String deploymentId, Steps steps)
            throws StepFailure, IOException, InterruptedException {}

    /** The size of a volume that the worker may not read, if this type writes to it as other users. */
    default Optional<Long> measure(Path volume) throws IOException, InterruptedException {
        return Optional.empty();
    }

    /** The names of the folders in a volume that this type keeps and no longer runs from. */
    default Set<String> setAside(Path volume) throws IOException {
        return Set.of();
    }

    /** Makes a volume that is being purged the worker's own again, if this type writes to it as other users. */
    default void reclaim(Path volume) throws IOException, InterruptedException {}
}
