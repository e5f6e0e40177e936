/** Takes connections and requests to instances, on the proxy's one event loop. */
@NullMarked
package dev.slipway.proxy.carry;

import org.jspecify.annotations.NullMarked;
