/** Tells the orchestrator the stage of each generation, in order. */
@NullMarked
package dev.slipway.node.report;

import org.jspecify.annotations.NullMarked;
