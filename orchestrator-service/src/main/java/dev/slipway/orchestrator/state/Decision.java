package dev.slipway.orchestrator.state;

import java.util.List;

/** All that one input causes. The writes and the messages take effect together, the messages in this order. */
public record Decision(List<Write> writes, List<Message> messages) {}
