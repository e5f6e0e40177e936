/** Builds: how one is run, what it keeps for the next, and how its result is made once and shared. */
@NullMarked
package dev.slipway.node.source.build;

import org.jspecify.annotations.NullMarked;
