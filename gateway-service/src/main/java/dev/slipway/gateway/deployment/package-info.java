/** Starts, shows and cancels deployments. */
@NullMarked
package dev.slipway.gateway.deployment;

import org.jspecify.annotations.NullMarked;
