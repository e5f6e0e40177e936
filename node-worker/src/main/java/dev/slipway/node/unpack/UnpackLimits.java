package dev.slipway.node.unpack;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * How much one archive may hold.
 *
 * @param maxSize of all its files together, once unpacked
 * @param maxEntries files, folders and links
 * @param keepFree the part of the disk that unpacking leaves alone
 */
@ConfigurationProperties("slipway.node.unpack")
record UnpackLimits(
        @DefaultValue("32GB") DataSize maxSize,
        @DefaultValue("200000") int maxEntries,
        @DefaultValue("64MB") DataSize keepFree) {}
