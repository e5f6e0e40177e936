/** Lays text out for a terminal or a pipe, so that nobody's text can control the screen. */
@NullMarked
package dev.slipway.cli.terminal;

import org.jspecify.annotations.NullMarked;
