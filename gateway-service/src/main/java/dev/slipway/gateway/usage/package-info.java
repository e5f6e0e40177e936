/** What nodes and instances use. */
@NullMarked
package dev.slipway.gateway.usage;

import org.jspecify.annotations.NullMarked;
