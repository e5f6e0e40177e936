package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.state.UnitOfWork;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import java.time.Duration;

/**
 * The bounds on one environment.
 *
 * @param history how many finished deployments and how many versions are kept, besides those of the last day
 */
public record Limits(
        int queuedDeployments, int openSessions, int workloads, int instances, int history, Duration sessionIdle) {

    /** An assignment holds up to three definitions, and must fit in a record. */
    private static final int MAX_ENCODED_BYTES = (1 << 20) + (128 << 10);

    /** Each replica is sent its whole definition, and one decision may send them all. */
    private static final long MAX_ASSIGNED_BYTES = 48 << 20;

    /** What {@code replicas: all} counts as in that sum. */
    private static final int NODES_ASSUMED = 40;

    public void checkSize(Plan plan, UnitOfWork work) throws Refused {
        long replicas = 0;
        long encoded = 0;
        long assigned = 0;
        for (Workload workload : plan.workloads()) {
            long bytes = work.encode(workload).length;
            replicas += workload.everyNode() ? 1 : workload.replicas();
            encoded += bytes;
            assigned += bytes * (workload.everyNode() ? NODES_ASSUMED : workload.replicas());
        }
        require(
                plan.workloads().size() <= workloads,
                "A plan takes " + workloads + " workloads, and this one has "
                        + plan.workloads().size() + ".");
        require(replicas <= instances, "A plan takes " + instances + " instances, and this one has " + replicas + ".");
        require(encoded <= MAX_ENCODED_BYTES, "A plan takes 1 MiB, and this one is larger.");
        require(
                assigned <= MAX_ASSIGNED_BYTES,
                "Each replica is sent its workload's whole definition. Together that would be %d MiB, and the limit is %d MiB. Move large files into the artifact."
                        .formatted((assigned + (1 << 20) - 1) >> 20, MAX_ASSIGNED_BYTES >> 20));
    }

    private static void require(boolean fits, String otherwise) throws Refused {
        if (!fits) {
            throw new Refused(RefusalKind.TOO_LARGE, otherwise);
        }
    }
}
