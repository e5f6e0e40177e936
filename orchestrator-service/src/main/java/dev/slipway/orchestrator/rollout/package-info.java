/** Moving an environment's instances towards a plan, one safe step at a time. */
@NullMarked
package dev.slipway.orchestrator.rollout;

import org.jspecify.annotations.NullMarked;
