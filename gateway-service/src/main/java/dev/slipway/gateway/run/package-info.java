/** Runs and schedules. */
@NullMarked
package dev.slipway.gateway.run;

import org.jspecify.annotations.NullMarked;
