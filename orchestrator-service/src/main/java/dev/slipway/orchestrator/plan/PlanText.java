package dev.slipway.orchestrator.plan;

import java.util.List;

/** A plan as its author sent it. The core only carries it along, for the gateways. */
public record PlanText(String content, List<String> variables, List<String> uploads) {}
