/** The entry point of the command line client. */
@NullMarked
package dev.slipway.cli;

import org.jspecify.annotations.NullMarked;
