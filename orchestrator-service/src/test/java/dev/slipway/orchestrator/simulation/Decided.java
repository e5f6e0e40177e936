package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Write;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.orchestrator.store.Outputs;
import dev.slipway.schemas.topic.Topics;
import java.util.List;

/** A decision with its messages as they go to the topics. */
public record Decided(List<Write> writes, List<Output> outputs) {

    public static Decided of(Decision decision) {
        return new Decided(decision.writes(), new Outputs(Topics.ASSIGNMENTS).of(decision));
    }
}
