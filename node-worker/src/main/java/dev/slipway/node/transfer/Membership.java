package dev.slipway.node.transfer;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What downloads need to know of the node and its cluster.
 *
 * @param credential what nodes show to the gateway and to each other; without one, a node neither serves nor asks peers
 */
record Membership(
        Path dataDir,
        String advertiseHost,
        @Nullable String gatewayUrl,
        @Nullable String credential) {

    Path cacheFolder() {
        return dataDir.resolve("cache");
    }

    @Override
    public String toString() {
        return "the node in " + dataDir;
    }
}
