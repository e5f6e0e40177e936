package dev.slipway.orchestrator.environment;

import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.store.StoredTimer;

/** Everything that can happen to the environments of one partition. */
public sealed interface Input {

    record RequestReceived(Request request, long offset) implements Input {}

    /** Deciding about this request failed, and it has gone to the dead letters. Its sender still gets an ending. */
    record RequestAbandoned(Request request, long offset) implements Input {}

    record StageReached(StageEvent event) implements Input {}

    record FleetChanged(FleetChange change) implements Input {}

    /** The partition was given a record for the sake of its offset. Nothing follows from it. */
    record Nudged() implements Input {}

    record TimerFired(StoredTimer timer) implements Input {}

    /** Deciding about this timer failed. It is tried again later. */
    record TimerPostponed(StoredTimer timer) implements Input {}
}
