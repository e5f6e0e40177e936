package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class PeerReachTest {

    private final PeerReach reach = new PeerReach(Thread::new);

    @Test
    void aPeerThatTakesNoConnectionIsPassedOverUntilItDoes() throws IOException {
        try (var open = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                var full = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                // Linux drops the handshakes that come once a backlog is full, as a firewall does.
                var first = new Socket(full.getInetAddress(), full.getLocalPort());
                var second = new Socket(full.getInetAddress(), full.getLocalPort())) {
            List<String> peers = List.of(urlOf(open), urlOf(full));

            assertThat(reach.silentAmong(peers)).containsExactly(urlOf(full));
            assertThat(reach.silentAmong(peers)).containsExactly(urlOf(full));

            full.accept().close();
            full.accept().close();
            Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> reach.silentAmong(peers).isEmpty());
        }
    }

    private static String urlOf(ServerSocket peer) {
        return "http://127.0.0.1:" + peer.getLocalPort();
    }
}
