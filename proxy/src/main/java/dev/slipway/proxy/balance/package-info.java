/** Which instance gets a request. All of it is confined to the proxy's one event loop. */
@NullMarked
package dev.slipway.proxy.balance;

import org.jspecify.annotations.NullMarked;
