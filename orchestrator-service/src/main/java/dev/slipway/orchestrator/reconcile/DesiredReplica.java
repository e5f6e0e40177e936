package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Owner;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a controller asks for one slot. */
public record DesiredReplica(Slot slot, @Nullable Gate gate, Terms terms) {

    /** What follows from the failure of its candidate. */
    public enum OnFailure {
        /** The deployment fails. It also does if there is no node in time. */
        FAIL_DEPLOYMENT,

        /** The same, but it only counts against the nodes that may fail. */
        SPEND_BUDGET,
        /** Nothing is tried until the next deployment. */
        GIVE_UP,

        RETRY_LATER
    }

    /**
     * @param owner the deployment that shows the candidate as its own. Null leaves that as it is
     * @param probation how long the candidate must stay healthy before it fills the slot
     */
    public record Terms(@Nullable Owner owner, OnFailure onFailure, Duration probation) {

        /** Of a replacement for what is lost or leaving, which is no part of whichever deployment is running. */
        public static final Terms REPAIR = new Terms(null, OnFailure.RETRY_LATER, Duration.ZERO);
    }

    boolean isRequired() {
        return terms.onFailure == OnFailure.FAIL_DEPLOYMENT || terms.onFailure == OnFailure.SPEND_BUDGET;
    }
}
