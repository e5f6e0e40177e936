package dev.slipway.system.faults;

import dev.slipway.system.faults.rig.Rig;
import java.util.function.Consumer;

/** What can be done to a cluster. Each returns once the cluster is whole again. */
enum FaultKind {
    KILL_BROKER(
            Part.KAFKA,
            strike -> strike.kill(strike.oneOf(strike.rig().brokers().members()))),
    PAUSE_BROKER(
            Part.KAFKA,
            strike -> strike.pause(strike.oneOf(strike.rig().brokers().members()))),
    PAUSE_ALL_BROKERS(
            Part.KAFKA, strike -> strike.pauseAll(strike.rig().brokers().members())),

    STOP_REGISTRY(Part.REGISTRY, strike -> strike.kill(strike.rig().registry())),
    PAUSE_REGISTRY(Part.REGISTRY, strike -> strike.pause(strike.rig().registry())),

    KILL_GATEWAY(Part.GATEWAYS, strike -> strike.kill(strike.oneOf(strike.rig().gateways()))),
    KILL_GATEWAY_WHILE_IT_ASSIGNS(Part.GATEWAYS, Strike::killGatewayWhileItAssigns),
    PAUSE_GATEWAY(
            Part.GATEWAYS, strike -> strike.pause(strike.oneOf(strike.rig().gateways()))),
    WIPE_GATEWAY(
            Part.GATEWAYS,
            strike -> strike.stopAndWipe(strike.oneOf(strike.rig().gateways()))),

    KILL_ORCHESTRATOR(
            Part.ORCHESTRATORS, strike -> strike.kill(strike.oneOf(strike.rig().orchestrators()))),
    PAUSE_ORCHESTRATOR(
            Part.ORCHESTRATORS, strike -> strike.pause(strike.oneOf(strike.rig().orchestrators()))),
    WIPE_ORCHESTRATOR(
            Part.ORCHESTRATORS,
            strike -> strike.stopAndWipe(strike.oneOf(strike.rig().orchestrators()))),
    PAUSE_ALL_ORCHESTRATORS(
            Part.ORCHESTRATORS, strike -> strike.pauseAll(strike.rig().orchestrators())),

    KILL_WORKER(Part.WORKERS, strike -> strike.kill(strike.machine().worker())),
    PAUSE_WORKER(Part.WORKERS, strike -> strike.pause(strike.machine().worker())),
    CUT_OFF_WORKER(Part.WORKERS, Strike::cutOff),
    SHIFT_CLOCK(Part.WORKERS, Strike::shiftClock),
    FILL_DISK(Part.WORKERS, Strike::fillDisk),
    KILL_WORKER_ON_FULL_DISK(Part.WORKERS, Strike::killOnFullDisk),

    WRITE_GARBAGE(Part.KAFKA, Strike::writeGarbage),
    FILL_BROKERS_DISK(Part.KAFKA, Strike::fillBrokersDisk),
    FILL_GATEWAYS_DISK(Part.GATEWAYS, Strike::fillGatewaysDisk);

    /** Each part suffers one fault at a time. */
    enum Part {
        KAFKA,
        REGISTRY,
        GATEWAYS,
        ORCHESTRATORS,
        WORKERS
    }

    private final Part part;
    private final Consumer<Strike> action;

    FaultKind(Part part, Consumer<Strike> action) {
        this.part = part;
        this.action = action;
    }

    Part part() {
        return part;
    }

    /** Whether it stops all deployments, for longer than a node may be silent. */
    boolean isBlackout() {
        return this == PAUSE_ALL_BROKERS || this == PAUSE_ALL_ORCHESTRATORS;
    }

    /** Whether it gives a node a reason of its own to be silent. A wrong clock or a full disk is none. */
    boolean silencesNode() {
        return this == KILL_WORKER
                || this == PAUSE_WORKER
                || this == CUT_OFF_WORKER
                || this == KILL_WORKER_ON_FULL_DISK;
    }

    boolean fillsDisk() {
        return this == FILL_DISK || this == KILL_WORKER_ON_FULL_DISK || this == FILL_GATEWAYS_DISK;
    }

    /** {@code up} suffers what a gateway does, except that nothing of it may be wiped. */
    boolean isPossibleIn(Rig rig) {
        boolean suitsUp = part == Part.WORKERS || (part == Part.GATEWAYS && this != WIPE_GATEWAY);
        return (rig.hasSeparateServices() || suitsUp)
                && (rig.hasSmallDisks() || (this != FILL_BROKERS_DISK && this != FILL_GATEWAYS_DISK));
    }

    void inflict(Strike strike) {
        action.accept(strike);
    }
}
