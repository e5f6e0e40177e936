package dev.slipway.system.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Lets a class's tests ask for these as parameters, and cleans up after them:
 *
 * <ul>
 *   <li>{@link Platform}: the {@code slipway up} that all tests share
 *   <li>{@link Environment}: a new one on that platform
 *   <li>{@link Hub}: the test's own artifact server
 * </ul>
 *
 * <p>A test that stops the platform, needs other settings or leaves placement open starts its own with {@link
 * Platform#start}. The output, logs and data of every process stay in {@code target/scratch} until the next run.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Fixtures.class)
public @interface SystemTest {}
