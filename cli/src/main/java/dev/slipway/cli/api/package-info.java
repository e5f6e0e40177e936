/** Talks to a gateway over HTTP, and tries again when that is safe. */
@NullMarked
package dev.slipway.cli.api;

import org.jspecify.annotations.NullMarked;
