package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.state.Write;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.orchestrator.store.Outputs;
import dev.slipway.schemas.topic.Topics;
import java.util.List;

/** A decision with its messages as they go to the topics. */
public record Decided(List<Write> writes, List<Output> outputs) {

    public static Decided of(Decision decision) {
        List<Message> messages = decision.messages().stream()
                .filter(message -> !isPublicCopy(message))
                .toList();
        return new Decided(
                decision.writes(), new Outputs(Topics.ASSIGNMENTS).of(new Decision(decision.writes(), messages)));
    }

    /** It says what its view holds, and takes long to map. */
    private static boolean isPublicCopy(Message message) {
        return switch (message.kind()) {
            case DEPLOYMENT_STATUS, RUN_STATUS -> true;
            case ENVIRONMENT_STATUS -> message.value() != null;
            default -> false;
        };
    }
}
