package dev.slipway.delta;

import java.io.IOException;

/** A delta cannot be made or applied. The message completes "expected a delta and found", and quotes no content. */
public final class DeltaException extends IOException {
    private static final long serialVersionUID = 1;

    public DeltaException(String found) {
        super(found);
    }

    static DeltaException damaged(String how) {
        return new DeltaException("a damaged one, with " + how);
    }
}
