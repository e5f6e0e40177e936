/** The records on the public topics. */
@NullMarked
package dev.slipway.schemas.status;

import org.jspecify.annotations.NullMarked;
