/** Serves the dashboard's files. The dashboard itself runs in the browser, on the public API. */
@NullMarked
package dev.slipway.gateway.dashboard;

import org.jspecify.annotations.NullMarked;
