/** Brings artifacts into the node's cache from hubs, mirrors and peers, and serves them to other nodes. */
@NullMarked
package dev.slipway.node.transfer;

import org.jspecify.annotations.NullMarked;
