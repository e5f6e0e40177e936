package dev.slipway.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body is not YAML or JSON in an encoding that can be read. */
public final class UnreadablePlanException extends RuntimeException {

    private final transient Fault fault;

    UnreadablePlanException(@Nullable Integer line, String message) {
        super(message);
        this.fault = new Fault("", line, message);
    }

    public List<Fault> faults() {
        return List.of(fault);
    }
}
