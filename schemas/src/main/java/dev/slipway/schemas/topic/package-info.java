/** Topic names, settings, keys and partitions. */
@NullMarked
package dev.slipway.schemas.topic;

import org.jspecify.annotations.NullMarked;
