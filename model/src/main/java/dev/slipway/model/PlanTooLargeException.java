package dev.slipway.model;

import java.util.List;

/** The plan is over one of the {@link PlanLimits}. */
public final class PlanTooLargeException extends RuntimeException {

    private final transient Fault fault;

    PlanTooLargeException(Fault fault) {
        super(fault.message());
        this.fault = fault;
    }

    public List<Fault> faults() {
        return List.of(fault);
    }
}
