/** Plans as the orchestrator reasons about them. `plan.avdl` says what each field means. */
@NullMarked
package dev.slipway.orchestrator.plan;

import org.jspecify.annotations.NullMarked;
