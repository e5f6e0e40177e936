/** In which order a workload's replicas change over. Each way is one class. */
@NullMarked
package dev.slipway.orchestrator.controller.strategy;

import org.jspecify.annotations.NullMarked;
