package dev.slipway.node.link;

import dev.slipway.schemas.link.Down;
import dev.slipway.schemas.link.Up;
import dev.slipway.schemas.link.UpKind;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What the node says over the link that is open now, and the receipts that it waits for. Thread-safe. */
final class Exchange {

    /** Far more than the worker's few senders wait for. Beyond it, peers are asking too much. */
    private static final int MOST_AWAITED = 2_000;

    private final Map<Long, CompletableFuture<Down>> awaited = new HashMap<>();
    private @Nullable LinkSocket line;
    private @Nullable Heartbeat lastBeat;
    private boolean beatIsKnown;
    private long number;

    /** The node has its assignments, and may speak. */
    synchronized void open(LinkSocket opened) {
        line = opened;
        if (lastBeat != null) {
            var unused = beat(lastBeat);
        }
        notifyAll();
    }

    synchronized void close(String reason) {
        line = null;
        beatIsKnown = false;
        List.copyOf(awaited.values()).forEach(receipt -> receipt.completeExceptionally(new IOException(reason)));
        awaited.clear();
    }

    synchronized void awaitOpen() throws InterruptedException {
        while (line == null) {
            wait();
        }
    }

    /** One that says nothing new is not sent. The gateway repeats the last for as long as it hears anything. */
    synchronized CompletableFuture<Void> beat(Heartbeat beat) {
        if (beatIsKnown && beat.equals(lastBeat)) {
            return CompletableFuture.completedFuture(null);
        }
        lastBeat = Heartbeat.newBuilder(beat).setVolumes(List.of()).build();
        beatIsKnown = line != null;
        return tell(Up.newBuilder().setKind(UpKind.HEARTBEAT).setHeartbeat(beat));
    }

    CompletableFuture<Void> tell(Up.Builder frame) {
        return ask(frame).thenAccept(receipt -> {});
    }

    /** Fails at once while there is no link. */
    synchronized CompletableFuture<Down> ask(Up.Builder frame) {
        if (line == null || awaited.size() >= MOST_AWAITED) {
            return CompletableFuture.failedFuture(
                    new IOException(line == null ? "there is no link" : "the link is busy"));
        }
        var receipt = new CompletableFuture<Down>();
        awaited.put(++number, receipt);
        line.send(AvroBytes.encode(frame.setNumber(number).build()));
        return receipt;
    }

    synchronized void settle(Down receipt) {
        CompletableFuture<Down> waiting = awaited.remove(receipt.getNumber());
        if (waiting != null && receipt.getFault() == null) {
            waiting.complete(receipt);
        } else if (waiting != null) {
            waiting.completeExceptionally(new IOException(receipt.getFault()));
        }
    }
}
