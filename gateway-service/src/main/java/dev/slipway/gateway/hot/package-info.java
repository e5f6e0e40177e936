/** Writes the VMs of a plan as a template for OpenStack Heat. */
@NullMarked
package dev.slipway.gateway.hot;

import org.jspecify.annotations.NullMarked;
