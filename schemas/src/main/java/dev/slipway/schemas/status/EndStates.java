package dev.slipway.schemas.status;

/** Tells the deployment states that never change again. */
public final class EndStates {

    private EndStates() {}

    public static boolean contains(DeploymentState state) {
        return switch (state) {
            case SUCCEEDED, FAILED, CANCELLED, SUPERSEDED, REJECTED -> true;
            case QUEUED, RUNNING, CANCELLING, UNKNOWN -> false;
        };
    }
}
