package dev.slipway.telemetry;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * The auto-configuration for Tomcat, Spring MVC and the health probes. It is listed by name in this annotation's file
 * under {@code META-INF/spring}, so that a service without a web server need not depend on one.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ImportAutoConfiguration
public @interface WebServerWithProbes {}
