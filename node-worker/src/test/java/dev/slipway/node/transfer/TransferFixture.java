package dev.slipway.node.transfer;

import dev.slipway.origin.HttpOrigins;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** Nodes and hubs that last for one test. */
abstract class TransferFixture {

    static final int KIB = 1 << 10;
    static final int MIB = 1 << 20;
    static final String NODE_CREDENTIAL = "node-credential";
    static final Duration PATIENT = Duration.ofSeconds(30);

    @TempDir
    Path folder;

    /** For the nodes that are started from now on. */
    final Map<String, String> settings = new HashMap<>();

    final Map<String, String> environment = new HashMap<>();
    String gatewayUrl;

    private final Deque<AutoCloseable> running = new ConcurrentLinkedDeque<>();
    private final Random random = new Random(1);
    private Transfers node;

    static {
        AvroBytes.trustGeneratedClasses();
    }

    @AfterEach
    void stopAll() throws Exception {
        for (AutoCloseable each : running) {
            each.close();
        }
    }

    Transfers node() throws IOException {
        if (node == null) {
            node = startNode("node");
        }
        return node;
    }

    void restartNode() {
        node.close();
        node = null;
    }

    Transfers startNode(String name) throws IOException {
        TransferSettings bound =
                new Binder(new MapConfigurationPropertySource(settings)).bindOrCreate("", TransferSettings.class);
        var http = new HttpOrigins(bound.allowedHosts(), environment);
        var membership = new SharedCredential(http, "127.0.0.1", gatewayUrl, NODE_CREDENTIAL);
        var transfers = new Transfers(name, bound, folder.resolve(name).resolve("cache"), membership, http);
        running.push(transfers);
        return transfers;
    }

    Hub hub(int size) throws IOException {
        return hub(bytes(size));
    }

    Hub hub(byte[] content) throws IOException {
        var hub = new Hub(content);
        running.push(hub);
        return hub;
    }

    byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }

    Fetching fetch(Source source) throws IOException {
        return fetch(source, PATIENT);
    }

    Fetching fetch(Source source, Duration stallTimeout) throws IOException {
        return fetch(node(), new Fetch(source, null, Access.ANY, Peers.NONE, stallTimeout));
    }

    static Fetching fetch(Transfers node, Fetch fetch) {
        return new Fetching(listener -> node.fetch(fetch, listener));
    }

    static Source pinned(Hub hub, Hub... mirrors) {
        return pinned(hub.url(), hub.content, mirrors);
    }

    static Source pinned(String url, byte[] content, Hub... mirrors) {
        List<String> urls = List.of(mirrors).stream().map(Hub::url).toList();
        return new Source(SourceKind.URL, url, sha256(content), urls, "app.bin", null, null, PinState.CONFIRMED, null);
    }

    static Source unpinned(String url) {
        return new Source(SourceKind.URL, url, null, List.of(), "app.bin", null, null, PinState.CONFIRMED, null);
    }

    static String sha256(byte[] content) {
        MessageDigest digest = Sha256.begin();
        digest.update(content);
        return Sha256.finish(digest);
    }

    static void until(Callable<Boolean> condition) {
        Awaitility.await().pollInterval(Duration.ofMillis(5)).atMost(PATIENT).until(condition);
    }

    /** Starts a fetch, and returns once it has all that the hub gave before it paused at so many bytes. */
    Fetching fetchUntil(long bytes, Hub hub, Source source) throws IOException {
        hub.pauseAt = bytes;
        Fetching fetching = fetch(source);
        until(() -> hub.served.get() >= bytes && fetching.bytes() >= hub.served.get());
        return fetching;
    }

    /** Drops the connections that wait at the pause, and serves freely from then on. */
    static void cutAndGoOn(Hub hub) {
        hub.cutAll();
        hub.pauseAt = Long.MAX_VALUE;
    }
}
