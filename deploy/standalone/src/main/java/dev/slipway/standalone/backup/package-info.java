/** A logical copy of a running {@code up} in one file, and the way back into any empty Kafka. */
@NullMarked
package dev.slipway.standalone.backup;

import org.jspecify.annotations.NullMarked;
