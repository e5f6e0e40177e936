/** The places that bytes come from, and how to ask one of them over HTTP. */
@NullMarked
package dev.slipway.origin;

import org.jspecify.annotations.NullMarked;
