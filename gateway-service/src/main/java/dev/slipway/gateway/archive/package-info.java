/** The archive from which a linked node runs, made from the gateway's own installation. */
@NullMarked
package dev.slipway.gateway.archive;

import org.jspecify.annotations.NullMarked;
