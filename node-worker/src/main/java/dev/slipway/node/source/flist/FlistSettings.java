package dev.slipway.node.source.flist;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * How a node gets the blocks of flists.
 *
 * @param connections how many blocks of one flist are fetched at a time
 * @param cacheSize the most that blocks take on the disk
 * @param maxEntries the most files, folders and links in one flist, and also the most blocks
 */
@ConfigurationProperties("slipway.node.flist")
record FlistSettings(
        @DefaultValue("16") int connections,
        @DefaultValue("10GB") DataSize cacheSize,
        @DefaultValue("200000") int maxEntries) {

    FlistSettings {
        if (connections < 1 || connections > 64) {
            throw new IllegalArgumentException(
                    "expected slipway.node.flist.connections from 1 to 64 and found " + connections);
        }
    }
}
