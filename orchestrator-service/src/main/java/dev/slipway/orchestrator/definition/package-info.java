/** Plans compared, ordered and fingerprinted. */
@NullMarked
package dev.slipway.orchestrator.definition;

import org.jspecify.annotations.NullMarked;
