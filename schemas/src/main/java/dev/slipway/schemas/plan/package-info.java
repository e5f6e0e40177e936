/** Plans as the services pass them around. */
@NullMarked
package dev.slipway.schemas.plan;

import org.jspecify.annotations.NullMarked;
