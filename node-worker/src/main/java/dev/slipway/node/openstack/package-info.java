/** Finds the node's OpenStack cloud in clouds.yaml, signs in to it, and finds its services. */
@NullMarked
package dev.slipway.node.openstack;

import org.jspecify.annotations.NullMarked;
