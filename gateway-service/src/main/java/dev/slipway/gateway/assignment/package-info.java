/** What each node has been given, which is all that a linked node may learn or speak of. */
@NullMarked
package dev.slipway.gateway.assignment;

import org.jspecify.annotations.NullMarked;
