/** Gets images from OpenStack's Glance. */
@NullMarked
package dev.slipway.node.source.glance;

import org.jspecify.annotations.NullMarked;
