package dev.slipway.orchestrator.deployment;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Owner;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Slot;
import dev.slipway.orchestrator.status.Failure;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Keeps the record of a job that has run true to its last run. That record is what keeps the job from running again. */
final class JobRecords {

    private JobRecords() {}

    /** If a job has failed when it was run again, the record of its earlier run shows that. */
    static List<Action.Fail> afterFailure(Failure failure, Environment environment) {
        return environment.instances().stream()
                .filter(failed -> Objects.equals(failure.generation(), failed.generation())
                        && failed.run().ran())
                .flatMap(failed -> environment.instances().stream()
                        .filter(earlier -> earlier.run().completed()
                                && earlier.workload().equals(failed.workload())
                                && earlier.replica() == failed.replica()
                                && earlier.spec()
                                        .fingerprint()
                                        .equals(failed.spec().fingerprint())))
                .map(earlier -> new Action.Fail(earlier.generation(), failure, null))
                .toList();
    }

    /** Gives the jobs that a rollback has skipped a record, or the next deployment would run them. */
    static List<Action.Create> afterSkipping(List<String> jobs, InstanceDiff diff, Environment environment) {
        List<Slot> skipped = diff.slots()
                .filter(slot -> jobs.contains(slot.workload().name()) && slot.current() == null)
                .toList();
        return IntStream.range(0, skipped.size())
                .mapToObj(i -> {
                    Slot slot = skipped.get(i);
                    return new Action.Create(Instance.unplaced(
                                    environment.nextGeneration() + i,
                                    slot.definition(),
                                    slot.replica(),
                                    slot.requiredNode(),
                                    Owner.NOBODY,
                                    environment.now())
                            .asCompleted());
                })
                .toList();
    }
}
