/** What a linked node and a gateway say to each other, and the keys that they say it with. */
@NullMarked
package dev.slipway.schemas.link;

import org.jspecify.annotations.NullMarked;
