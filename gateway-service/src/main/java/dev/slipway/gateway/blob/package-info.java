/** Uploaded artifacts, kept by digest for as long as something refers to them. */
@NullMarked
package dev.slipway.gateway.blob;

import org.jspecify.annotations.NullMarked;
