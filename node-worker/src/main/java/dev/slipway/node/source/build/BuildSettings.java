package dev.slipway.node.source.build;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The settings under {@code slipway.node.builds}.
 *
 * @param cacheSize the most that all builds keep for their successors
 */
@ConfigurationProperties("slipway.node.builds")
record BuildSettings(@DefaultValue("10GB") DataSize cacheSize) {}
