package dev.slipway.node.transfer;

import dev.slipway.origin.Origin;

/** A place from which a download may take bytes. A peer is tried before the others, and never fails a download. */
record Candidate(Origin origin, boolean peer) {}
