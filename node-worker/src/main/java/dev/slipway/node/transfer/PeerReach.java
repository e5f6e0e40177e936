package dev.slipway.node.transfer;

import dev.slipway.origin.Url;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/**
 * Finds out which peers take a connection at all. One behind another NAT or a firewall is otherwise noticed only by
 * timeouts. All are tried at once and briefly, and one that is silent is not waited for again. Thread-safe.
 */
final class PeerReach {

    private static final Duration BRIEFLY = Duration.ofMillis(200);

    /** For a peer that is only far. Nobody waits for this try. */
    private static final Duration AT_LENGTH = Duration.ofSeconds(4);

    private static final int MOST_REMEMBERED = 1_000;

    private final Executor threads;

    /** For each peer that has missed a brief try, whether it took its last long one. */
    private final Map<String, Boolean> slow = new ConcurrentHashMap<>();

    private final Set<String> beingTried = ConcurrentHashMap.newKeySet();

    PeerReach(ThreadFactory factory) {
        threads = task -> factory.newThread(task).start();
    }

    /** Those that are not worth asking. One that refuses a connection says so at once, and is not among them. */
    Set<String> silentAmong(List<String> peerUrls) {
        Map<String, CompletableFuture<Boolean>> answers = new HashMap<>();
        peerUrls.forEach(peer -> answers.computeIfAbsent(peer, this::answers));
        answers.values().removeIf(CompletableFuture::join);
        return answers.keySet();
    }

    private CompletableFuture<Boolean> answers(String peer) {
        Boolean known = slow.get(peer);
        if (known != null) {
            tryAtLength(peer);
            return CompletableFuture.completedFuture(known);
        }
        return CompletableFuture.supplyAsync(
                () -> {
                    boolean answered = connect(peer, BRIEFLY);
                    if (!answered) {
                        if (slow.size() >= MOST_REMEMBERED) {
                            slow.clear();
                        }
                        slow.put(peer, false);
                        tryAtLength(peer);
                    }
                    return answered;
                },
                threads);
    }

    private void tryAtLength(String peer) {
        if (beingTried.add(peer)) {
            threads.execute(() -> {
                slow.put(peer, connect(peer, AT_LENGTH));
                beingTried.remove(peer);
            });
        }
    }

    private static boolean connect(String peer, Duration timeout) {
        Url url = Url.parse(peer).orElse(null);
        if (url == null) {
            return false;
        }
        try (var socket = new Socket(Proxy.NO_PROXY)) {
            InetAddress address = InetAddress.getByName(url.host());
            if (address.isLinkLocalAddress()) {
                return false;
            }
            socket.connect(new InetSocketAddress(address, url.port()), (int) timeout.toMillis());
            return true;
        } catch (ConnectException refused) {
            return String.valueOf(refused.getMessage()).contains("refused");
        } catch (IOException silent) {
            return false;
        }
    }
}
