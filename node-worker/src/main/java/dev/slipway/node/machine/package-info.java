/** Hands out what the machine has: capacity, ports, secrets and turns to prepare. */
@NullMarked
package dev.slipway.node.machine;

import org.jspecify.annotations.NullMarked;
