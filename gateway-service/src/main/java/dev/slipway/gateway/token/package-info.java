/** Creates, lists and revokes tokens. */
@NullMarked
package dev.slipway.gateway.token;

import org.jspecify.annotations.NullMarked;
