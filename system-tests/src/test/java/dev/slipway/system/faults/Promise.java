package dev.slipway.system.faults;

/** What must hold, whatever dies. docs/reliability.md has them in words. */
enum Promise {
    EVERY_202_ENDS_ONCE,
    A_RETRY_MAKES_NO_SECOND_DEPLOYMENT,
    NO_REVISION_GOES_BACK,
    NO_ID_IS_404,
    WHAT_WAS_SEEN_IS_SEEN_EVERYWHERE,
    NOTHING_GOES_ON_AFTER_THE_END,
    WHAT_RUNS_IS_WHAT_THE_API_SAYS,
    NO_HEALTHY_WORKLOAD_IS_RESTARTED,
    NO_NODE_IS_LOST_FOR_ANOTHERS_FAULT,
    NOTHING_BREAKS
}
