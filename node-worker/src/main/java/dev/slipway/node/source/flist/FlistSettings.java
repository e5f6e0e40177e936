package dev.slipway.node.source.flist;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * How a node gets the blocks of flists.
 *
 * @param connections how many blocks of one flist are fetched at a time
 * @param cacheSize the most that blocks take on the disk
 * @param maxEntries the most files, folders and links in one flist, and also the most blocks
 * @param allowedDirs the node's folders in which a store of the kind {@code dir} may be
 * @param defaultStore for an older flist that names none. Null for 0-db on the flist's own host
 */
@ConfigurationProperties("slipway.node.flist")
record FlistSettings(
        @DefaultValue("16") int connections,
        @DefaultValue("10GB") DataSize cacheSize,
        @DefaultValue("200000") int maxEntries,
        @DefaultValue List<String> allowedDirs,
        @Nullable String defaultStore) {

    FlistSettings {
        if (connections < 1 || connections > 64) {
            throw new IllegalArgumentException(
                    "expected slipway.node.flist.connections from 1 to 64 and found " + connections);
        }
    }
}
