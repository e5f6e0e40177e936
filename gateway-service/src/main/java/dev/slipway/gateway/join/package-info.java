/** Invites, and how a node exchanges one for a key of its own. */
@NullMarked
package dev.slipway.gateway.join;

import org.jspecify.annotations.NullMarked;
