package dev.slipway.gateway.blob;

import dev.slipway.delta.BoundedFolder;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.topic.TopicSetup;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Deletes, now and then, the blobs that no deployment, version or session refers to. */
@Component
final class BlobExpiry implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(BlobExpiry.class);
    private static final int SWEEPS_PER_EXPIRY = 24;
    private static final long SHORTEST_PAUSE_MILLIS = 100;

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("gateway-blobs-"));
    private final Blobs blobs;
    private final Builds builds;
    private final Uploaders uploaders;
    private final BoundedFolder deltas;
    private final ViewCopy copy;
    private final TopicSetup topics;

    BlobExpiry(
            Blobs blobs,
            Builds builds,
            Uploaders uploaders,
            BoundedFolder deltas,
            ViewCopy copy,
            TopicSetup topics,
            GatewaySettings settings) {
        this.builds = builds;
        this.uploaders = uploaders;
        this.deltas = deltas;
        this.blobs = blobs;
        this.copy = copy;
        this.topics = topics;
        long pause = Math.max(SHORTEST_PAUSE_MILLIS, settings.blobExpiry().toMillis() / SWEEPS_PER_EXPIRY);
        var unused = thread.scheduleWithFixedDelay(this::sweep, pause, pause, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private void sweep() {
        try {
            // The folder may have been mounted since the copy connected.
            topics.confirm();
            Optional<Set<String>> inUse = copy.blobsInUse();
            if (inUse.isPresent()) {
                blobs.expire(inUse.get());
                builds.expire();
                uploaders.expire();
                deltas.trim();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (IOException | RuntimeException e) {
            log.warn("Could not delete expired blobs: {}", e.toString());
        }
    }
}
