package dev.slipway.system.faults;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** What was done to the cluster, and what its clients saw. Safe for any number of threads. */
final class History {

    /** From its beginning until its victim was back. */
    record Fault(FaultKind kind, String victim, Instant began, Instant ended) {}

    /** One answer about a deployment whose ID the client had been given. A 404 has no revision and no state. */
    record Reading(
            String id,
            int gateway,
            long askedAt,
            long answeredAt,
            int status,
            boolean stale,
            long revision,
            int percent,
            String state) {}

    private final List<Fault> faults = new CopyOnWriteArrayList<>();
    private final List<String> accepted = new CopyOnWriteArrayList<>();
    private final Queue<Reading> readings = new ConcurrentLinkedQueue<>();
    private final Queue<Violation> complaints = new ConcurrentLinkedQueue<>();

    void note(Fault fault) {
        faults.add(fault);
        System.out.printf(
                "%s  fault %d: %s of %s, %d s; %d deployments so far%n",
                fault.began(),
                faults.size(),
                fault.kind(),
                fault.victim(),
                Duration.between(fault.began(), fault.ended()).toSeconds(),
                accepted.size());
    }

    void note(Reading reading) {
        readings.add(reading);
    }

    void noteAccepted(String id) {
        accepted.add(id);
    }

    /** For what only the client can see, at that moment. */
    void complain(Promise broken, String detail) {
        var violation = new Violation(broken, detail + " (at " + Instant.now() + ")");
        complaints.add(violation);
        System.out.println(violation);
    }

    List<Fault> faults() {
        return faults;
    }

    /** How long that part has suffered in all, by the faults that have ended. */
    Duration sufferingOf(FaultKind.Part part) {
        return faults.stream()
                .filter(fault -> fault.kind().part() == part)
                .map(fault -> Duration.between(fault.began(), fault.ended()))
                .reduce(Duration.ZERO, Duration::plus);
    }

    List<String> accepted() {
        return accepted;
    }

    List<Reading> readings() {
        return List.copyOf(readings);
    }

    List<Violation> complaints() {
        return List.copyOf(complaints);
    }
}
