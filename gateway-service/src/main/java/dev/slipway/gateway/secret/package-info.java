/** Takes secrets in, and hands them to no one but the nodes that need them. */
@NullMarked
package dev.slipway.gateway.secret;

import org.jspecify.annotations.NullMarked;
