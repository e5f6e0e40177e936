/** Receives bodies before their routes run, and discards those that were refused, without a thread waiting for either. */
@NullMarked
package dev.slipway.gateway.body;

import org.jspecify.annotations.NullMarked;
