/** Lays an artifact out in a working folder, and never outside it. */
@NullMarked
package dev.slipway.node.unpack;

import org.jspecify.annotations.NullMarked;
