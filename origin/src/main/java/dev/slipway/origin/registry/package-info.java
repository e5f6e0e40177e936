/** Where an image is, and how to be let in there. */
@NullMarked
package dev.slipway.origin.registry;

import org.jspecify.annotations.NullMarked;
