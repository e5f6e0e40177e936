/** Spring's SSL bundles, made usable for every Kafka client and for the schema registry. */
@NullMarked
package dev.slipway.schemas.tls;

import org.jspecify.annotations.NullMarked;
