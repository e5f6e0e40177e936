package dev.slipway.orchestrator.status;

import java.util.List;

/** A request that cannot be carried out. Thrown before anything has been changed for it. */
public final class Refused extends Exception {

    private final transient Refusal refusal;

    public Refused(RefusalKind kind, String message) {
        this(kind, message, List.of());
    }

    public Refused(RefusalKind kind, String message, List<String> workloads) {
        super(message, null, false, false);
        this.refusal = new Refusal(kind, message, workloads);
    }

    public Refusal refusal() {
        return refusal;
    }
}
