/**
 * Runs the packaged program as a user would, and plays the world around it. Start at {@link
 * dev.slipway.system.harness.SystemTest}.
 */
@NullMarked
package dev.slipway.system.harness;

import org.jspecify.annotations.NullMarked;
