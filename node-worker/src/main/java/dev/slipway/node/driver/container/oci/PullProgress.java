package dev.slipway.node.driver.container.oci;

import dev.slipway.node.transfer.TransferListener;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Saving;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Adds the downloads of an image's layers up to one progress. Thread-safe. */
final class PullProgress {

    private static final int MOST_UNREAD_NOTES = 64;

    private final long missingBytes;
    private final AtomicBoolean told = new AtomicBoolean();

    /** The sizes of the deltas that come in place of layers. */
    private final Map<Blob, Long> deltas = new HashMap<>();

    private final Map<Blob, Share> shares = new HashMap<>();
    private final BlockingQueue<String> notes = new LinkedBlockingQueue<>(MOST_UNREAD_NOTES);

    /** @param cached which layers count as done from the start */
    PullProgress(List<Blob> layers, Predicate<Blob> cached) {
        layers.forEach(layer -> shares.put(layer, new Share(cached.test(layer) ? layer.size() : 0, 0)));
        missingBytes = layers.stream()
                .filter(layer -> !cached.test(layer))
                .mapToLong(Blob::size)
                .sum();
    }

    TransferListener listenerFor(Blob layer) {
        return new Notes(notes::offer) {
            @Override
            public void downloading(Progress progress) {
                set(layer, new Share(progress.getBytes(), progress.getBytesPerSecond()));
            }

            @Override
            public void waits(String reason) {
                if (told.compareAndSet(false, true)) {
                    note(reason);
                }
            }

            @Override
            public void saves(@Nullable Saving saving) {
                replace(layer, saving);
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
        long totalBytes = shares.keySet().stream().mapToLong(this::costOf).sum();
        long bytes = shares.entrySet().stream()
                .mapToLong(share -> Math.min(share.getValue().bytes(), costOf(share.getKey())))
                .sum();
        long speed = shares.values().stream().mapToLong(Share::bytesPerSecond).sum();
        return new Progress(bytes, totalBytes, speed, speed == 0 ? null : (totalBytes - bytes) / speed);
    }

    boolean isComplete() {
        Progress now = progress();
        return Objects.equals(now.getBytes(), now.getTotalBytes());
    }

    /** Of the layers that were not in the cache. Null without a delta. */
    synchronized @Nullable Saving saving() {
        long spared = deltas.keySet().stream()
                .mapToLong(layer -> layer.size() - costOf(layer))
                .sum();
        return deltas.isEmpty() ? null : new Saving(missingBytes - spared, missingBytes);
    }

    private long costOf(Blob layer) {
        return deltas.getOrDefault(layer, layer.size());
    }

    private synchronized void replace(Blob layer, @Nullable Saving saving) {
        deltas.compute(layer, (same, before) -> saving == null ? null : saving.getBytes());
        set(layer, new Share(0, 0));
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
