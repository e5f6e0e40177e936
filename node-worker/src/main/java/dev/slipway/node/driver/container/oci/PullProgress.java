package dev.slipway.node.driver.container.oci;

import dev.slipway.node.transfer.TransferListener;
import dev.slipway.schemas.status.Progress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Adds the downloads of an image's layers up to one progress. Thread-safe. */
final class PullProgress {

    private static final int MOST_UNREAD_NOTES = 64;

    private final long totalBytes;
    private final Map<Blob, Share> shares = new HashMap<>();
    private final BlockingQueue<String> notes = new LinkedBlockingQueue<>(MOST_UNREAD_NOTES);

    /** @param cached which layers count as done from the start */
    PullProgress(List<Blob> layers, Predicate<Blob> cached) {
        totalBytes = layers.stream().mapToLong(Blob::size).sum();
        layers.stream().filter(cached).forEach(layer -> shares.put(layer, new Share(layer.size(), 0)));
    }

    TransferListener listenerFor(Blob layer) {
        return new Notes(notes::offer) {
            @Override
            public void downloading(Progress progress) {
                set(layer, new Share(Math.min(progress.getBytes(), layer.size()), progress.getBytesPerSecond()));
            }

            @Override
            public void verifying() {
                arrived(layer);
            }
        };
    }

    /** Also for a layer that another pull has fetched meanwhile, of which its listener hears nothing. */
    void arrived(Blob layer) {
        set(layer, new Share(layer.size(), 0));
    }

    synchronized Progress progress() {
        long bytes = shares.values().stream().mapToLong(Share::bytes).sum();
        long speed = shares.values().stream().mapToLong(Share::bytesPerSecond).sum();
        return new Progress(bytes, totalBytes, speed, speed == 0 ? null : (totalBytes - bytes) / speed);
    }

    boolean isComplete() {
        return progress().getBytes() == totalBytes;
    }

    List<String> takeNotes() {
        List<String> taken = new ArrayList<>();
        notes.drainTo(taken);
        return taken;
    }

    private synchronized void set(Blob layer, Share share) {
        shares.put(layer, share);
    }

    private record Share(long bytes, long bytesPerSecond) {}

    /** Passes a download's notes on, and none of its figures. */
    static class Notes implements TransferListener {

        private final Consumer<String> reader;

        Notes(Consumer<String> reader) {
            this.reader = reader;
        }

        @Override
        public void downloading(Progress progress) {}

        @Override
        public void verifying() {}

        @Override
        public void note(String message) {
            reader.accept(message);
        }
    }
}
