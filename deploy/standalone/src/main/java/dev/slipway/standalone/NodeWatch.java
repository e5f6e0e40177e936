package dev.slipway.standalone;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Asks the API whether a node is there. A yes has passed through the node, Kafka, the orchestrator and the gateway. */
final class NodeWatch {

    private static final Duration PAUSE = Duration.ofMillis(100);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Duration UNUSUALLY_LONG = Duration.ofMinutes(1);

    private final Installation installation;
    private final String node;

    /** What the API says of an earlier run of the node does not count. The orchestrator shares this machine's clock. */
    private final Instant since = Instant.now();

    NodeWatch(Installation installation, String node) {
        this.installation = installation;
        this.node = node;
    }

    /** Waits for as long as no part fails. */
    void await(Foreground process) throws InterruptedException {
        boolean explained = false;
        while (!isPresent()) {
            process.parts().check();
            if (!explained && Instant.now().isAfter(since.plus(UNUSUALLY_LONG))) {
                process.say("Still waiting for node %s to appear at %s. See %s"
                        .formatted(node, installation.url(), process.logFile()));
                explained = true;
            }
            Thread.sleep(PAUSE.toMillis());
        }
    }

    private boolean isPresent() {
        try {
            var http = (HttpURLConnection)
                    URI.create(installation.url() + "/v1/nodes/" + node).toURL().openConnection(Proxy.NO_PROXY);
            http.setConnectTimeout((int) TIMEOUT.toMillis());
            http.setReadTimeout((int) TIMEOUT.toMillis());
            http.setRequestProperty("Accept", "application/json");
            http.setRequestProperty("Authorization", "Bearer " + installation.token());
            try (InputStream body = http.getInputStream()) {
                JsonNode status = JsonMapper.shared().readTree(body);
                return !status.path("state").asString().equals("LOST")
                        && Instant.parse(status.path("lastSeenAt").asString()).isAfter(since);
            }
        } catch (IOException | JacksonException e) {
            return false;
        }
    }
}
