/** Follows a deployment to its end and tells how it went. */
@NullMarked
package dev.slipway.cli.watch;

import org.jspecify.annotations.NullMarked;
