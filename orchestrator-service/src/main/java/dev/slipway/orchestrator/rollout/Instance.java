package dev.slipway.orchestrator.rollout;

import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.store.Phase;
import dev.slipway.schemas.store.StoredHome;
import dev.slipway.schemas.store.StoredInstance;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One generation of one replica: what it was told, and what its node last said. {@link Roster} changes it. */
final class Instance {

    private static final Set<Stage> PREPARED = EnumSet.of(
            Stage.WAITING,
            Stage.SETTING_UP_NETWORK,
            Stage.STARTING,
            Stage.HEALTH_CHECKING,
            Stage.RUNNING,
            Stage.COMPLETED);

    static final int REMEMBERED_NODES = 32;

    final StoredInstance stored;

    /** What the orchestrator makes it wait for. Worked out anew in each pass. */
    @Nullable
    String waitingFor;

    /** Why it has no node, if that is for the sake of an address. Worked out with {@link #waitingFor}. */
    @Nullable
    AddressConflict addressConflict;

    Instance(StoredInstance stored) {
        this.stored = stored;
    }

    long generation() {
        return stored.getGeneration();
    }

    String workload() {
        return stored.getWorkload();
    }

    int replica() {
        return stored.getReplica();
    }

    @Nullable
    String node() {
        return stored.getNode();
    }

    String placedNode() {
        return Objects.requireNonNull(node());
    }

    boolean is(Phase phase) {
        return stored.getPhase() == phase;
    }

    /** Wanted so far, whether or not it has a node. */
    boolean isLive() {
        return is(Phase.UNPLACED) || isAssigned();
    }

    boolean isAssigned() {
        return is(Phase.PREPARE) || isRunning();
    }

    /** Whether a plan with its fingerprint would take it over. */
    boolean mayServe() {
        return isAssigned() || stored.getCompleted();
    }

    /** Told to run, and not yet told to stop. */
    boolean isRunning() {
        return is(Phase.RUN) || is(Phase.WITHDRAWN);
    }

    /** Whether a process of it, or its deletion of a volume, may still be at work on the node. */
    boolean occupiesNode() {
        return stored.getRan() && !is(Phase.ENDED);
    }

    boolean isPrepared() {
        return hasArrived()
                || report().filter(event -> PREPARED.contains(event.getStage())).isPresent();
    }

    /** A service that has been RUNNING, or a job that has COMPLETED. */
    boolean hasArrived() {
        return stored.getCompleted() || (isRunning() && wasEstablished());
    }

    boolean wasEstablished() {
        return report().filter(StageEvent::getEstablished).isPresent();
    }

    boolean isHealthy() {
        return isRunning() && report().filter(StageEvent::getHealthy).isPresent();
    }

    /** Whether its node will not start it until a volume is back. */
    boolean lacksVolume() {
        return isAssigned() && report().map(StageEvent::getError).isPresent();
    }

    boolean uses(StoredHome home, String volume) {
        return workload().equals(home.getWorkload())
                && replica() == home.getReplica()
                && stored.getVolumes().contains(volume);
    }

    /** Only the deletion of a stack can fail. That of a volume is tried until it works. */
    boolean isFailedPurge() {
        return stored.getPurge() && stored.getFailure() != null;
    }

    /** Whether the next step is its node's. */
    boolean isAwaited() {
        return is(Phase.RETIRED) || (is(Phase.PREPARE) && !isPrepared()) || (isRunning() && !hasArrived());
    }

    boolean belongsTo(@Nullable String deploymentId) {
        return deploymentId != null && deploymentId.equals(stored.getDeploymentId());
    }

    boolean wasStartedBy(@Nullable String deploymentId) {
        return belongsTo(deploymentId) && (stored.getRole() == Role.NEW || stored.getRole() == Role.RESTORED);
    }

    /** Its own node, and the last ones that its forerunners had no luck on. */
    List<String> nodesTried() {
        return Stream.concat(Stream.ofNullable(node()), stored.getRefusedBy().stream())
                .limit(REMEMBERED_NODES)
                .toList();
    }

    Optional<StageEvent> report() {
        return Optional.ofNullable(stored.getReport());
    }

    Map<String, String> addresses() {
        return report().map(StageEvent::getAddresses).orElse(Map.of());
    }

    Failure failure(ErrorCode code, String message) {
        return new Failure(code, message, workload(), replica(), node(), generation());
    }
}
