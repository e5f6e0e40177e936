/** The commands that run Slipway's services: all in one process, or one at a time. */
@NullMarked
package dev.slipway.standalone;

import org.jspecify.annotations.NullMarked;
