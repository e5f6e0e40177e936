/** Reads plans as people write them, says what is wrong with them, and writes them back. */
@NullMarked
package dev.slipway.model;

import org.jspecify.annotations.NullMarked;
