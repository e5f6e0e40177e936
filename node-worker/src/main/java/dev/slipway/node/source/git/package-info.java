/** Resolves a ref, builds its commit once, and shares the result. */
@NullMarked
package dev.slipway.node.source.git;

import org.jspecify.annotations.NullMarked;
