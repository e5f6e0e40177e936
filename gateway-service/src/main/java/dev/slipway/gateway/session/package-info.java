/** Drafts of changes to an environment. */
@NullMarked
package dev.slipway.gateway.session;

import org.jspecify.annotations.NullMarked;
