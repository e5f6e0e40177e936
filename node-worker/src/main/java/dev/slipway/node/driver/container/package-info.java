/** Runs containers with a Podman that has the worker's own configuration and storage. */
@NullMarked
package dev.slipway.node.driver.container;

import org.jspecify.annotations.NullMarked;
