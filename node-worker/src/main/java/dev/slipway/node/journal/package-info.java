/** Keeps what a worker must remember in its data folder, safe from crashes. */
@NullMarked
package dev.slipway.node.journal;

import org.jspecify.annotations.NullMarked;
