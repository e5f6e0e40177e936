/** Where a service keeps its data, and who may look into it. */
@NullMarked
package dev.slipway.schemas.folder;

import org.jspecify.annotations.NullMarked;
