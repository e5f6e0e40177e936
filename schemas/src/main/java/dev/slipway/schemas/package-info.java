/** The contract between the services, and the Spring beans that each of them needs to speak it. */
@NullMarked
package dev.slipway.schemas;

import org.jspecify.annotations.NullMarked;
