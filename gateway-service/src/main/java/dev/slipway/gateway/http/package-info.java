/** The manners that all routes share: problems, parameters, bodies and pages. */
@NullMarked
package dev.slipway.gateway.http;

import org.jspecify.annotations.NullMarked;
