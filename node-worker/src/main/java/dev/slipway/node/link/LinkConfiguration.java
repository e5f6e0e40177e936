package dev.slipway.node.link;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.journal.OwnKeys;
import dev.slipway.node.machine.OwnAddress;
import dev.slipway.node.transfer.Membership;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.schemas.journal.LinkEntry;
import dev.slipway.schemas.topic.ClusterFolder;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A worker that has joined through a link. It needs no Kafka client, and knows no registry. */
@Configuration(proxyBeanMethods = false)
public class LinkConfiguration {

    /** Three fit into the time after which a node is lost, and an idle link stays below 2 kB a minute. */
    public static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(10);

    @Bean
    Clock clock() {
        return Clock.systemUTC();
    }

    @Bean
    LinkEntry linkEntry(NodeSettings settings) throws IOException {
        return new LinkFiles(settings.dataFolder()).entry().orElseThrow();
    }

    @Bean
    ClusterFolder clusterFolder(NodeSettings settings) throws IOException {
        return ClusterFolder.open(settings.dataFolder(), List.of());
    }

    /** Until a link tells better, it is the last one that was found, so that a start needs no network. */
    @Bean
    OwnAddress ownAddress(NodeSettings settings) {
        String given = settings.advertiseHost();
        return given != null
                ? OwnAddress.given(given)
                : OwnAddress.lastFound(requireNonNullElse(
                        new LinkFiles(settings.dataFolder()).cursor().getAddress(), "0.0.0.0"));
    }

    @Bean
    LinkPlane linkPlane(
            LinkEntry entry, NodeSettings settings, OwnKeys keys, OwnAddress address, ApplicationEventPublisher events)
            throws IOException {
        return new LinkPlane(entry, settings, keys, address, events);
    }

    @Bean
    Membership membership(LinkEntry entry, LinkPlane link, OwnKeys keys, OwnAddress address, HttpOrigins http)
            throws IOException, CertificateException {
        return new LinkMembership(entry, link, keys, address, http);
    }
}
