/** The gateway: HTTP in, requests out; views in, answers out. */
@NullMarked
package dev.slipway.gateway;

import org.jspecify.annotations.NullMarked;
