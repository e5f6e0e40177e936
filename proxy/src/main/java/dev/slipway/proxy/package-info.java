/** A node's proxy: a process of its own, which outlives the worker and the control plane. */
@NullMarked
package dev.slipway.proxy;

import org.jspecify.annotations.NullMarked;
