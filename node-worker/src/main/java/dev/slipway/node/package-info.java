/** The node worker, which makes one machine match its assignments and reports each stage. */
@NullMarked
package dev.slipway.node;

import org.jspecify.annotations.NullMarked;
