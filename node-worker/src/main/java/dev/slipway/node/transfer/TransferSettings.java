package dev.slipway.node.transfer;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * How a node downloads.
 *
 * @param connections the most parallel ranges of one download
 * @param rate the most that all downloads take together in a second
 * @param deltaSize the most that the deltas which it has made for peers take together
 * @param cacheSize the most that finished and partial downloads take together
 * @param keepFree the part of the disk that downloads leave alone
 * @param silence how long a connection may give nothing before it is dropped
 * @param peerPatience how long to wait for peers that expect an artifact and get none of it
 * @param allowedHosts the hosts that plans may name; empty for all
 * @param servePeers whether other nodes may fetch from this one
 * @param peerPort 0 to choose one and remember it
 * @param peerBindHost where to listen, if not on the advertised host
 */
@ConfigurationProperties("slipway.node.transfer")
record TransferSettings(
        @DefaultValue("32") int connections,
        @Nullable String rate,
        @DefaultValue("2GB") DataSize deltaSize,
        @DefaultValue("50GB") DataSize cacheSize,
        @DefaultValue("256MB") DataSize keepFree,
        @DefaultValue("5s") Duration silence,
        @DefaultValue("7s") Duration peerPatience,
        @DefaultValue List<String> allowedHosts,
        @DefaultValue("true") boolean servePeers,
        @DefaultValue("0") int peerPort,
        @Nullable String peerBindHost) {

    TransferSettings {
        if (connections < 1 || connections > 64) {
            throw new IllegalArgumentException("expected connections from 1 to 64 and found " + connections);
        }
        if (silence.isNegative() || silence.isZero()) {
            throw new IllegalArgumentException("expected a silence above zero and found " + silence);
        }
    }
}
