package dev.slipway.orchestrator.environment;

import dev.slipway.schemas.view.Refusal;
import dev.slipway.schemas.view.RefusalKind;
import java.util.List;

/** A request that cannot be carried out. Thrown before anything has been changed for it. */
final class Refused extends Exception {

    private final transient Refusal refusal;

    Refused(RefusalKind kind, String message) {
        this(kind, message, List.of());
    }

    Refused(RefusalKind kind, String message, List<String> workloads) {
        super(message, null, false, false);
        this.refusal = new Refusal(kind, message, workloads);
    }

    Refusal refusal() {
        return refusal;
    }
}
