package dev.slipway.node.driver.container;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The settings under {@code slipway.node.containers}.
 *
 * @param network null for the first that works
 */
@ConfigurationProperties("slipway.node.containers")
record ContainerSettings(Network.@Nullable Provider network) {}
