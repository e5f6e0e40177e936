package dev.slipway.orchestrator.state;

import java.util.List;

/** All that one input causes. The writes and the outputs take effect together, the outputs in this order. */
public record Decision(List<Write> writes, List<Output> outputs) {}
