/** Answers that stay open without holding a thread. */
@NullMarked
package dev.slipway.gateway.stream;

import org.jspecify.annotations.NullMarked;
