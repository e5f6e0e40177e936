package dev.slipway.node.output;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.node.output.OutputSegments.Segment;
import dev.slipway.schemas.journal.OutputCursor;
import dev.slipway.schemas.journal.StoredMask;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.LogBatchKind;
import dev.slipway.schemas.node.LogLine;
import dev.slipway.schemas.node.LogOrigin;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log of one generation: what it printed, in line with what the node did for it. Lines wait here, within a bound,
 * until Kafka acknowledges them; after a crash the last ones may be sent twice. Thread-safe.
 */
public final class OutputLog {

    private static final Logger log = LoggerFactory.getLogger(OutputLog.class);
    private static final int LAST_LINES = 20;
    private static final int LAST_BYTES = 8 << 10;

    /** A line weighs its length and this, so that a flood of empty lines is limited too. */
    private static final int LINE_WEIGHT = 16;

    /** At three bytes a character, still well inside a record. */
    private static final long MAX_WEIGHT = 1 << 20;

    private static final long UNFINISHED_NANOS = Duration.ofSeconds(1).toNanos();

    /** A file that has gone quiet is looked at only in every so many rounds. */
    static final int QUIET_STRIDE = 4;

    private final LogBatch.Builder heading;
    private final OutputSegments output;
    private final Mask mask;
    private final OutputReader reader;
    private final Path cursorFile;
    private final NodeSettings.Output limits;
    private final Clock clock;

    private final Deque<LogLine> waiting = new ArrayDeque<>();
    private long weight;
    private long droppedBytes;
    private long savedOffset;
    private long knownEnd;
    private long freedBytes;
    private long grewAt = System.nanoTime();
    private long nextReadAt = System.nanoTime();
    private boolean settled;
    private int quietRounds;
    private boolean drained;
    private boolean closed;
    private boolean inFlight;

    OutputLog(
            LogBatch.Builder heading,
            OutputSegments output,
            @Nullable StoredMask stored,
            NodeSettings.Output limits,
            Clock clock) {
        this.output = output;
        mask = new Mask(stored);
        this.heading = heading;
        this.limits = limits;
        this.clock = clock;
        cursorFile = output.folder().resolve("output-cursor.avro");
        attempt(() -> savedOffset = AvroFile.read(cursorFile, OutputCursor.class)
                .map(OutputCursor::getOffset)
                .orElse(0L));
        reader = new OutputReader(output, savedOffset, mask, this::add);
    }

    /** Masks these from now on, besides those that it masks already. */
    public synchronized void hide(Collection<String> secrets) {
        mask.add(secrets);
    }

    /** What the next worker needs to mask the same, or null if that is nothing. It holds no secret's value. */
    public synchronized @Nullable StoredMask storedMask() {
        return mask.stored();
    }

    /** Files what follows under another deployment. */
    public synchronized void belongTo(@Nullable String deploymentId) {
        heading.setDeploymentId(deploymentId);
    }

    /** Says what the node did, after what the workload has printed so far. */
    public synchronized void note(String message) {
        if (!drained && weight < MAX_WEIGHT / 4) {
            // The end too: output that is emptied now and grows to its old size would otherwise look unchanged.
            attempt(() -> {
                noticeEnd(output.end());
                reader.read(false);
            });
        }
        add(LogOrigin.NODE, message);
    }

    /** Notes what the workload has said elsewhere than in its output, masked as that is. It may be cut short. */
    public synchronized void quote(String introduction, String bytes) {
        String text = mask.redact(bytes.substring(0, mask.safeLength(bytes))).strip();
        if (!text.isEmpty()) {
            note(introduction + text.replaceAll("\\s+", " "));
        }
    }

    /** Takes the last of the output, so that its files can be deleted. */
    public synchronized void drain() {
        if (!drained) {
            drained = true;
            attempt(() -> {
                reader.skipToLast(MAX_WEIGHT / 2);
                reader.readToEnd();
            });
        }
    }

    /** Nothing more will be noted. What is waiting is still sent. */
    public synchronized void close() {
        closed = true;
    }

    /** The last lines that the workload printed, for an error's message. */
    public synchronized LogBatch lastOutput() {
        List<LogLine> lines = new ArrayList<>();
        var tail = new OutputReader(output, 0, mask, (origin, text) -> {
            if (origin == LogOrigin.OUTPUT) {
                lines.add(new LogLine(clock.instant(), origin, text));
            }
        });
        attempt(() -> {
            tail.skipToLast(LAST_BYTES + mask.longest());
            tail.readToEnd();
        });
        return heading.setKind(LogBatchKind.LAST_OUTPUT)
                .setLines(lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size()))
                .build();
    }

    /** Looks for new output, whether or not anything can be sent. */
    synchronized void watch() {
        if (drained || (settled && ++quietRounds % QUIET_STRIDE != 0)) {
            return;
        }
        attempt(() -> {
            List<Segment> segments = output.list();
            long end = OutputSegments.endOf(segments);
            noticeEnd(end);
            if (segments.size() == 1 && segments.get(0).start() == 0 && end - freedBytes > limits.maxBytes()) {
                freeOldest();
            }
        });
    }

    /** Reads as much as the rate allows, and hands over all that is waiting. */
    synchronized Optional<Shipment> take() {
        long now = System.nanoTime();
        if (!drained && !settled && now - nextReadAt >= 0) {
            attempt(() -> {
                boolean quiet = now - grewAt > UNFINISHED_NANOS;
                // More than one chunk only where the rate is high enough to need it.
                long share = Math.min(limits.bytesPerSecond() / 4, MAX_WEIGHT / 2);
                boolean more;
                do {
                    more = reader.read(quiet);
                } while (more && weight < share);
                settled = quiet && !more;
            });
        }
        if (waiting.isEmpty() && droppedBytes == 0) {
            return Optional.empty();
        }
        if (droppedBytes > 0) {
            waiting.addFirst(new LogLine(clock.instant(), LogOrigin.GAP, OutputReader.dropped(droppedBytes)));
        }
        LogBatch batch = heading.setKind(LogBatchKind.LINES)
                .setLines(List.copyOf(waiting))
                .build();
        nextReadAt = Math.max(now, nextReadAt) + weight * 1_000_000_000 / limits.bytesPerSecond();
        waiting.clear();
        weight = 0;
        droppedBytes = 0;
        inFlight = true;
        return Optional.of(new Shipment(batch, reader.offset()));
    }

    /** The workload has ended, so its last line need not wait for a line end. */
    synchronized void outputHasEnded() {
        attempt(() -> noticeEnd(output.end()));
        grewAt = System.nanoTime() - UNFINISHED_NANOS - 1;
    }

    synchronized boolean isShipped() {
        return settled && waiting.isEmpty() && !inFlight;
    }

    synchronized void acknowledge(Shipment shipment) {
        inFlight = false;
        if (!drained && freedBytes <= shipment.offset() && shipment.offset() <= reader.offset()) {
            attempt(() -> saveCursor(shipment.offset()));
        }
    }

    synchronized boolean isFinished() {
        return closed && waiting.isEmpty();
    }

    private void noticeEnd(long end) {
        if (end != knownEnd) {
            freedBytes = end < knownEnd ? 0 : freedBytes;
            knownEnd = end;
            grewAt = System.nanoTime();
            settled = false;
        }
    }

    /** Bounds a file that nobody rotates: a stack's, or that of a program which 0.1.0 started. */
    private void freeOldest() throws IOException {
        long kept = limits.maxBytes() / 4 * 3;
        freedBytes = reader.startOfLast(kept);
        reader.skipTo(freedBytes);
        HolePuncher.free(output.file(0), freedBytes);
        saveCursor(Math.max(savedOffset, freedBytes));
    }

    private void saveCursor(long offset) throws IOException {
        if (offset != savedOffset) {
            AvroFile.writeUnsynced(cursorFile, new OutputCursor(offset));
            savedOffset = offset;
        }
    }

    private void add(LogOrigin origin, String text) {
        waiting.add(new LogLine(clock.instant(), origin, text));
        weight += text.length() + LINE_WEIGHT;
        while (weight > MAX_WEIGHT) {
            int length = waiting.remove().getText().length();
            weight -= length + LINE_WEIGHT;
            droppedBytes += length + 1;
        }
    }

    /** Trouble with a log must not stop its workload. */
    private void attempt(FileWork work) {
        try {
            work.run();
        } catch (IOException e) {
            log.warn("Could not follow the output beside {}: {}", cursorFile, e.toString());
        }
    }

    private interface FileWork {
        void run() throws IOException;
    }

    /** A batch, and how far into the output it reaches. */
    record Shipment(LogBatch batch, long offset) {}
}
