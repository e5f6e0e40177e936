/** Sends the files that users write, with the artifacts that they name by path. */
@NullMarked
package dev.slipway.cli.document;

import org.jspecify.annotations.NullMarked;
