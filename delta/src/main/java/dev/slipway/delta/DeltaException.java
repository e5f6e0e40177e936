package dev.slipway.delta;

import java.io.IOException;

/** A delta cannot be made or applied. The message completes "expected a delta and found", and quotes no content. */
public final class DeltaException extends IOException {
    private static final long serialVersionUID = 1;

    private final boolean lasting;

    public DeltaException(String found) {
        this(found, false);
    }

    private DeltaException(String found, boolean lasting) {
        super(found);
        this.lasting = lasting;
    }

    /** For what is so of the two files, however often it is tried. */
    static DeltaException lasting(String found) {
        return new DeltaException(found, true);
    }

    boolean isLasting() {
        return lasting;
    }

    static DeltaException damaged(String how) {
        return new DeltaException("a damaged one, with " + how);
    }
}
