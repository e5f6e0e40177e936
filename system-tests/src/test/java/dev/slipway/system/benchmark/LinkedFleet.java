package dev.slipway.system.benchmark;

import dev.slipway.schemas.link.InviteToken;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Unchecked;
import dev.slipway.trust.PinnedTrust;
import java.net.http.HttpClient;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import tools.jackson.databind.JsonNode;

/** {@link SimulatedLink}s to one platform. */
final class LinkedFleet implements AutoCloseable {

    private static final int JOINING_AT_ONCE = 200;

    private final ScheduledExecutorService pulse = Executors.newSingleThreadScheduledExecutor();
    private final Set<String> lost = ConcurrentHashMap.newKeySet();
    private final List<SimulatedLink> links;

    LinkedFleet(Platform platform, Bus bus, int size) {
        bus.follow(Topics.NODE_STATUS, (id, node) -> {
            if (node.getState() == NodeState.LOST) {
                lost.add(id);
            }
        });
        links = linksWith(
                platform.invite(Map.of("uses", size, "allowProcesses", true, "labels", SimulatedFleet.LABELS)), size);
        var turn = new AtomicInteger();
        var unused = pulse.scheduleAtFixedRate(
                () -> links.get(turn.getAndIncrement() % size).keepAlive(),
                0,
                SimulatedLink.KEEP_ALIVE.toNanos() / size,
                TimeUnit.NANOSECONDS);
    }

    void join() {
        for (int first = 0; first < links.size(); first += JOINING_AT_ONCE) {
            connect(links.subList(first, Math.min(links.size(), first + JOINING_AT_ONCE)));
        }
    }

    void reconnectAtOnce() {
        links.forEach(SimulatedLink::drop);
        connect(links);
    }

    /** How many have been called LOST at any time. */
    int lost() {
        return lost.size();
    }

    @Override
    public void close() {
        pulse.shutdownNow();
    }

    /** They share one client, which is kept from resuming TLS sessions: real nodes have none of each other's. */
    private static List<SimulatedLink> linksWith(JsonNode invite, int size) {
        InviteToken token =
                InviteToken.parse(invite.required("token").asString()).orElseThrow();
        SSLContext tls = PinnedTrust.of(token.pin()).context(null);
        tls.getClientSessionContext().setSessionCacheSize(1);
        HttpClient http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .sslContext(tls)
                .executor(Executors.newFixedThreadPool(2))
                .build();
        return IntStream.range(0, size)
                .mapToObj(i -> new SimulatedLink(http, invite.required("url").asString(), token, "simulated-" + i))
                .toList();
    }

    private static void connect(List<SimulatedLink> links) {
        Unchecked.get(() -> CompletableFuture.allOf(
                        links.stream().map(SimulatedLink::connect).toArray(CompletableFuture<?>[]::new))
                .get(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS));
    }
}
