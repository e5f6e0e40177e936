/** What an operator can set on a gateway. */
@NullMarked
package dev.slipway.gateway.settings;

import org.jspecify.annotations.NullMarked;
