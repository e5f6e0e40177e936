/** The port that other machines reach, with TLS. */
@NullMarked
package dev.slipway.gateway.expose;

import org.jspecify.annotations.NullMarked;
