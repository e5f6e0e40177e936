/** The orchestrator as a Spring Boot application. */
@NullMarked
package dev.slipway.orchestrator;

import org.jspecify.annotations.NullMarked;
