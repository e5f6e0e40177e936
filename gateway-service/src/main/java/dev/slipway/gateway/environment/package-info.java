/** Environments, their versions and their endpoints. */
@NullMarked
package dev.slipway.gateway.environment;

import org.jspecify.annotations.NullMarked;
