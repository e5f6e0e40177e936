/** Who has changed what. */
@NullMarked
package dev.slipway.gateway.audit;

import org.jspecify.annotations.NullMarked;
