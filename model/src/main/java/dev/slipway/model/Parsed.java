package dev.slipway.model;

import java.util.List;

/** What was read from a document, and what is wrong with it. */
public final class Parsed<T> {

    private final T value;
    private final Findings findings;

    Parsed(T value, Findings findings) {
        this.value = value;
        this.findings = findings;
    }

    /** When there are faults this is a best effort, good only for finding more of them. */
    public T value() {
        return value;
    }

    /** In the order of their lines. */
    public List<Fault> faults() {
        return findings.faults();
    }

    /** Gives a fault that the caller found the line of {@code path}, or of the nearest thing around it. */
    public Fault faultAt(String path, String message) {
        return findings.faultAt(path, message);
    }

    /** What is no fault, and seldom meant. */
    public List<String> remarks() {
        return findings.remarks();
    }
}
