package dev.slipway.node.source.build;

import dev.slipway.node.driver.Meter;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Figures;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpOrigin;
import dev.slipway.origin.HttpService;
import dev.slipway.schemas.status.Stage;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * One build as the cluster knows it, through the gateway: who is making it, and what came of it. A node that cannot
 * reach the gateway builds by itself, and its peers get the result from it alone.
 */
final class Claim implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Claim.class);
    private static final Duration SILENCE = Duration.ofSeconds(20);
    private static final Duration RENEWAL = Duration.ofSeconds(10);
    private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);

    private final @Nullable HttpService gateway;
    private final String node;
    private final String path;
    private final FetchContext context;
    private final Thread renewer = new Thread(this::renewUntilClosed, "build-claim");

    Claim(Optional<HttpOrigin> gateway, String node, String key, FetchContext context) {
        this.gateway = gateway.map(origin -> new HttpService(origin, SILENCE)).orElse(null);
        this.node = node;
        this.path = "/v1/builds/" + key;
        this.context = context;
        renewer.setDaemon(true);
    }

    /** The digest that the build has given. Empty if it is this node's to make. Waits while another node is at it. */
    Optional<String> awaitResultOrTurn() throws InterruptedException {
        String awaited = "";
        while (gateway != null) {
            JsonNode state;
            try {
                state = gateway.send("PUT", path, Map.of("node", node)).json();
            } catch (Fault e) {
                context.note("The build is not shared through the gateway: found " + e.getMessage());
                break;
            }
            String builder = state.path("node").asString("");
            if (state.hasNonNull("sha256")) {
                return Optional.of(state.path("sha256").asString());
            } else if (builder.equals(node)) {
                renewer.start();
                break;
            } else if (!builder.equals(awaited)) {
                awaited = builder;
                context.enter(Stage.QUEUED, "Waiting for node " + builder + ", which is building the same", null);
            }
            Thread.sleep(LOOK_INTERVAL.toMillis());
        }
        return Optional.empty();
    }

    /** Uploads the result, if this node has the claim. That keeps it for as long as a version names it. */
    void share(CachedArtifact artifact) throws InterruptedException {
        HttpService service = gateway;
        if (service == null || !renewer.isAlive()) {
            return;
        }
        context.note(
                "Uploading " + Figures.size(artifact.size()) + " to the gateway, for other nodes and for rollbacks");
        try {
            context.retries().run("the gateway to take it", reached -> {
                var meter = new Meter(artifact.size());
                service.upload("/v1/blobs/sha256:" + artifact.sha256(), artifact.file(), sent -> {
                            reached.accept(sent);
                            context.progress(meter.at(sent));
                        })
                        .content();
                return service.send("PUT", path, Map.of("node", node, "sha256", artifact.sha256()))
                        .content();
            });
        } catch (StepFailure e) {
            context.note("Only nodes will have it: " + e.getMessage());
        }
    }

    /** Waits for nothing, so that a cancel does not wait for the gateway. */
    @Override
    public void close() {
        if (renewer.isAlive()) {
            renewer.interrupt();
        } else if (gateway != null) {
            gateway.close();
        }
    }

    private void renewUntilClosed() {
        try (HttpService service = Objects.requireNonNull(gateway)) {
            try {
                while (true) {
                    Thread.sleep(RENEWAL.toMillis());
                    tell(service, "PUT", path, Map.of("node", node));
                }
            } catch (InterruptedException closed) {
                // This leaves a result alone.
                tell(service, "DELETE", path + "?node=" + node, null);
            }
        } catch (InterruptedException e) {
            log.debug("The claim is left to run out", e);
        }
    }

    private static void tell(HttpService service, String method, String path, @Nullable Object body)
            throws InterruptedException {
        try {
            service.send(method, path, body).content();
        } catch (Fault e) {
            log.info("The gateway has not heard of a build's state: {}", e.getMessage());
        }
    }
}
