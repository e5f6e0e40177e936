/** Serves one WAR on an embedded Tomcat, in a JVM of its own. */
@NullMarked
package dev.slipway.war;

import org.jspecify.annotations.NullMarked;
