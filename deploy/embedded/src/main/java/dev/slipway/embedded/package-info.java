/** A persistent Kafka broker and a schema registry that run inside this JVM and listen on loopback. */
@NullMarked
package dev.slipway.embedded;

import org.jspecify.annotations.NullMarked;
