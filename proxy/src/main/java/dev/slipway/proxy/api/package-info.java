/** The two files that a worker and its proxy exchange. A proxy may be older than its worker, so fields are only ever added. */
@NullMarked
package dev.slipway.proxy.api;

import org.jspecify.annotations.NullMarked;
