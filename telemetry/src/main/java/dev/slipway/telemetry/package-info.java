/** How every service measures, traces and labels its log. */
@NullMarked
package dev.slipway.telemetry;

import org.jspecify.annotations.NullMarked;
