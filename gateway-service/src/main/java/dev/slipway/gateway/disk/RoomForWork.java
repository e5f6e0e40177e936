package dev.slipway.gateway.disk;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.settings.GatewaySettings;
import java.io.File;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Refuses new work once half of the disk's reserve has gone, so that the rest can finish what is under way. */
@Component
public final class RoomForWork {

    private final File folder;
    private final long needed;

    RoomForWork(GatewaySettings settings) {
        folder = settings.dataDir().toFile();
        needed = settings.keepFree().toBytes() / 2;
    }

    /** Throws a 507 unless there is room. */
    public void require() {
        long free = folder.getUsableSpace();
        if (free < needed) {
            throw new ApiException(
                    HttpStatus.INSUFFICIENT_STORAGE,
                    "The gateway's disk is nearly full: %d MiB are free, and it needs %d MiB. Nothing was changed."
                            .formatted(free >> 20, needed >> 20));
        }
    }
}
