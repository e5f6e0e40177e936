package dev.slipway.node.output;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.schemas.journal.OutputCursor;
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
public final class Transcript {

    private static final Logger log = LoggerFactory.getLogger(Transcript.class);
    private static final int LAST_LINES = 20;

    /** A line weighs its length and this, so that a flood of empty lines is limited too. */
    private static final int LINE_WEIGHT = 16;

    /** At three bytes a character, still well inside a record. */
    private static final long MAX_WEIGHT = 1 << 20;

    private static final long UNFINISHED_NANOS = Duration.ofSeconds(1).toNanos();

    /** A file that has gone quiet is looked at only in every so many rounds. */
    private static final int QUIET_STRIDE = 4;

    private final LogBatch.Builder heading;
    private final OutputFile output;
    private final Path cursorFile;
    private final NodeSettings.Output limits;
    private final Clock clock;

    private final Deque<LogLine> waiting = new ArrayDeque<>();
    private long weight;
    private long droppedBytes;
    private long savedOffset;
    private long knownSize;
    private long grewAt = System.nanoTime();
    private long nextReadAt = System.nanoTime();
    private boolean settled;
    private int quietRounds;
    private boolean drained;
    private boolean closed;

    Transcript(LogBatch.Builder heading, Path outputFile, NodeSettings.Output limits, Clock clock) {
        this.heading = heading;
        this.limits = limits;
        this.clock = clock;
        cursorFile = outputFile.resolveSibling(outputFile.getFileName() + "-cursor.avro");
        attempt(() -> savedOffset = AvroFile.read(cursorFile, OutputCursor.class)
                .map(OutputCursor::getOffset)
                .orElse(0L));
        output = new OutputFile(outputFile, savedOffset);
    }

    /** Masks these from now on, besides those that it masks already. */
    public synchronized void hide(Collection<String> secrets) {
        output.hide(secrets);
    }

    /** Files what follows under another deployment. */
    public synchronized void belongTo(@Nullable String deploymentId) {
        heading.setDeploymentId(deploymentId);
    }

    /** Says what the node did, after what the workload has printed so far. */
    public synchronized void note(String message) {
        if (!drained && weight < MAX_WEIGHT / 4) {
            attempt(() -> addOutput(output.read(false)));
        }
        add(LogOrigin.NODE, message);
    }

    /** Takes the last of the output, so that its file can be deleted. */
    public synchronized void drain() {
        if (!drained) {
            drained = true;
            attempt(() -> {
                skipAhead();
                addOutput(output.read(true));
            });
        }
    }

    /** Nothing more will be noted. What is waiting is still sent. */
    public synchronized void close() {
        closed = true;
    }

    synchronized LogBatch lastOutput() {
        List<LogLine> lines = new ArrayList<>();
        attempt(() -> output.lastLines(LAST_LINES)
                .forEach(text -> lines.add(new LogLine(clock.instant(), LogOrigin.OUTPUT, text))));
        return heading.setKind(LogBatchKind.LAST_OUTPUT).setLines(lines).build();
    }

    /** Holds the file to its bound, whether or not anything can be sent. */
    synchronized void trim() {
        if (drained || (settled && ++quietRounds % QUIET_STRIDE != 0)) {
            return;
        }
        long size = output.size();
        if (size != knownSize) {
            knownSize = size;
            grewAt = System.nanoTime();
            settled = false;
        }
        if (size > limits.maxBytes()) {
            attempt(() -> {
                skipAhead();
                addOutput(output.empty());
                saveCursor(0);
            });
        }
    }

    /** Reads as much as the rate allows, and hands over all that is waiting. */
    synchronized Optional<Shipment> take() {
        long now = System.nanoTime();
        if (!drained && !settled && now - nextReadAt >= 0) {
            attempt(() -> {
                if (output.rewindIfShrunk()) {
                    add(LogOrigin.GAP, "Output may be missing: the workload emptied the file that it prints to");
                }
                boolean quiet = now - grewAt > UNFINISHED_NANOS;
                // More than one chunk only where the rate is high enough to need it.
                long share = Math.min(limits.bytesPerSecond() / 4, MAX_WEIGHT / 2);
                List<String> lines;
                do {
                    lines = output.read(quiet);
                    addOutput(lines);
                } while (!lines.isEmpty() && weight < share);
                settled = quiet && lines.isEmpty();
            });
        }
        if (waiting.isEmpty() && droppedBytes == 0) {
            return Optional.empty();
        }
        if (droppedBytes > 0) {
            waiting.addFirst(gap(droppedBytes));
        }
        LogBatch batch = heading.setKind(LogBatchKind.LINES)
                .setLines(List.copyOf(waiting))
                .build();
        nextReadAt = Math.max(now, nextReadAt) + weight * 1_000_000_000 / limits.bytesPerSecond();
        waiting.clear();
        weight = 0;
        droppedBytes = 0;
        return Optional.of(new Shipment(batch, output.offset()));
    }

    synchronized void acknowledge(Shipment shipment) {
        // The file may have been emptied since.
        if (!drained && shipment.offset() <= output.offset()) {
            attempt(() -> saveCursor(shipment.offset()));
        }
    }

    synchronized boolean isFinished() {
        return closed && waiting.isEmpty();
    }

    private void skipAhead() throws IOException {
        long skipped = output.skipToLastChunk();
        if (skipped > 0) {
            add(gap(skipped));
        }
    }

    private void saveCursor(long offset) throws IOException {
        if (offset != savedOffset) {
            AvroFile.writeUnsynced(cursorFile, new OutputCursor(offset));
            savedOffset = offset;
        }
    }

    private void addOutput(List<String> lines) {
        lines.forEach(line -> add(LogOrigin.OUTPUT, line));
    }

    private void add(LogOrigin origin, String text) {
        add(new LogLine(clock.instant(), origin, text));
    }

    private void add(LogLine line) {
        waiting.add(line);
        weight += line.getText().length() + LINE_WEIGHT;
        while (weight > MAX_WEIGHT) {
            int length = waiting.remove().getText().length();
            weight -= length + LINE_WEIGHT;
            droppedBytes += length + 1;
        }
    }

    private LogLine gap(long bytes) {
        return new LogLine(
                clock.instant(),
                LogOrigin.GAP,
                "About " + bytes + " bytes were dropped: they came faster than they could be sent");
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

    /** A batch, and how far into the output file it reaches. */
    record Shipment(LogBatch batch, long offset) {}
}
