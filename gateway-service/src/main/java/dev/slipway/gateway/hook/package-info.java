/** Turns what git hosts, CI servers and registries send into announcements. */
@NullMarked
package dev.slipway.gateway.hook;

import org.jspecify.annotations.NullMarked;
