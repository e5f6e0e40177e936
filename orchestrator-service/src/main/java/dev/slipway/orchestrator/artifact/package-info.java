/** Announced builds: which plans get them, and when they are held back. */
@NullMarked
package dev.slipway.orchestrator.artifact;

import org.jspecify.annotations.NullMarked;
