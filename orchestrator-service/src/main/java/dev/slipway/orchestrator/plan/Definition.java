package dev.slipway.orchestrator.plan;

/** A workload with its fingerprint, which takes too long to work out for each instance. */
public record Definition(Workload workload, String fingerprint) {

    public static Definition of(Workload workload) {
        return new Definition(workload, Fingerprint.of(workload));
    }
}
