package dev.slipway.node.source.flist;

import dev.slipway.node.driver.Steps;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.Pace;
import dev.slipway.node.transfer.Speedometer;
import dev.slipway.node.transfer.Tasks;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Brings blocks into the cache side by side, and reports them as one download. */
final class BlockDownload {

    private static final Duration REPORT_INTERVAL = Duration.ofMillis(200);

    private final Map<Block, Long> shares;
    private final Stores stores;
    private final Blocks blocks;
    private final Pace pace;
    private final Queue<Block> waiting;
    private final long totalBytes;
    private final AtomicLong doneBytes = new AtomicLong();

    /** @param shares how many of the tree's bytes each block stands for */
    BlockDownload(Map<Block, Long> shares, Stores stores, Blocks blocks, Pace pace) {
        this.pace = pace;
        this.shares = shares;
        this.stores = stores;
        this.blocks = blocks;
        waiting = new ConcurrentLinkedQueue<>(shares.keySet());
        totalBytes = shares.values().stream().mapToLong(Long::longValue).sum();
    }

    /** No request is under way once this has returned or thrown. */
    void run(int connections, Steps steps) throws StepFailure, IOException, InterruptedException {
        var speed = new Speedometer(System.nanoTime());
        steps.enter(Stage.DOWNLOADING, "Downloading " + shares.size() + " of the flist's blocks", progress(speed));
        ExecutorService threads = Executors.newFixedThreadPool(connections, new CustomizableThreadFactory("block-"));
        try {
            var ends = new ExecutorCompletionService<Integer>(threads);
            IntStream.range(0, connections).forEach(connection -> ends.submit(this::drain));
            for (int working = connections; working > 0; ) {
                Future<Integer> ended = ends.poll(REPORT_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
                if (ended != null) {
                    Tasks.resultOf(ended);
                    working--;
                }
                steps.progress(progress(speed));
            }
        } finally {
            threads.shutdownNow();
            Tasks.awaitEnd(threads);
        }
    }

    /** Returns how many it has fetched. */
    private int drain() throws StepFailure, InterruptedException {
        int fetched = 0;
        for (Block block = waiting.poll(); block != null; block = waiting.poll()) {
            long share = shares.getOrDefault(block, 0L);
            var counted = new AtomicLong();
            LongConsumer received = bytes -> {
                long mark = Math.min(bytes, share);
                doneBytes.addAndGet(Math.max(0, mark - counted.getAndAccumulate(mark, Math::max)));
            };
            try {
                byte[] stored = stores.fetch(block, received);
                blocks.write(block, stored);
                pace.pay(stored.length);
            } catch (IOException e) {
                throw StepFailure.ofDisk("write to the cache", e);
            }
            received.accept(share);
            fetched++;
        }
        return fetched;
    }

    private Progress progress(Speedometer speed) {
        long bytes = doneBytes.get();
        speed.record(System.nanoTime(), bytes);
        long perSecond = (long) speed.bytesPerSecond();
        return new Progress(bytes, totalBytes, perSecond, perSecond == 0 ? null : (totalBytes - bytes) / perSecond);
    }
}
