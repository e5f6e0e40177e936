package dev.slipway.node.driver;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;

/**
 * Why an execution stands still.
 *
 * @param account completes "found that it"
 * @param mendedByARestart whether the driver has seen to it that the next start fares better
 */
public record Halt(ErrorCode code, String account, boolean mendedByARestart) {

    public StepFailure failure() {
        return new StepFailure(code, "expected it to run and found that it " + account);
    }
}
