/** Looks at a project's folder, and drafts its first plan. */
@NullMarked
package dev.slipway.cli.starter;

import org.jspecify.annotations.NullMarked;
