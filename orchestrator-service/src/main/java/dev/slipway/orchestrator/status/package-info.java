/** The words in which nodes report and users are told. `status.avdl` says what each field means. */
@NullMarked
package dev.slipway.orchestrator.status;

import org.jspecify.annotations.NullMarked;
