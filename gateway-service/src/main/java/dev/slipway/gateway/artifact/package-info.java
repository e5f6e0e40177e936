/** Turns the announcement of a new artifact into deployments. */
@NullMarked
package dev.slipway.gateway.artifact;

import org.jspecify.annotations.NullMarked;
