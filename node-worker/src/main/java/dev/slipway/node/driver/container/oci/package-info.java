/** Brings images from OCI and Docker registries into the node's cache. */
@NullMarked
package dev.slipway.node.driver.container.oci;

import org.jspecify.annotations.NullMarked;
