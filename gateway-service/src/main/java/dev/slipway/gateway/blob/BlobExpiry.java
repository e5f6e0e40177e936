package dev.slipway.gateway.blob;

import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.view.ViewCopy;
import java.io.IOException;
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
    private final ViewCopy copy;

    BlobExpiry(Blobs blobs, Builds builds, ViewCopy copy, GatewaySettings settings) {
        this.builds = builds;
        this.blobs = blobs;
        this.copy = copy;
        long pause = Math.max(SHORTEST_PAUSE_MILLIS, settings.blobExpiry().toMillis() / SWEEPS_PER_EXPIRY);
        var unused = thread.scheduleWithFixedDelay(this::sweep, pause, pause, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private void sweep() {
        try {
            // Only a current copy knows all that refers to a blob.
            if (copy.catchUp() == Freshness.CURRENT) {
                blobs.expire(copy.blobsInUse());
                builds.expire();
            }
        } catch (IOException | RuntimeException e) {
            log.warn("Could not delete expired blobs: {}", e.toString());
        }
    }
}
