/** Shows, drains and forgets nodes. */
@NullMarked
package dev.slipway.gateway.node;

import org.jspecify.annotations.NullMarked;
