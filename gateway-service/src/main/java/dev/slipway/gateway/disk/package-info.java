/** Keeps what callers send from filling the disk. */
@NullMarked
package dev.slipway.gateway.disk;

import org.jspecify.annotations.NullMarked;
