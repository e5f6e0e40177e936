package dev.slipway.delta;

import static java.util.Objects.requireNonNull;

import dev.slipway.delta.Segment.Step;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Gathers steps into segments. It takes positions in a base that is wholly inflated, and writes those in one that has only the
 * streams which the delta uses.
 */
final class SegmentWriter {
    /** What any one call may add to a script, also for the streams around the one that it names. */
    private static final int ROOM_FOR_A_STEP = 128;

    private static final int ROOM_FOR_A_LOAN = 20;
    private static final int SCRIPT_LEVEL = 19;

    /** zstd's best level gets through about 3 MB a second, so a large change is given lower ones as it goes on. */
    private static final NavigableMap<Long, Integer> LEVEL_BY_WORK_DONE =
            new TreeMap<>(Map.of(0L, 19, 48L << 20, 12, 512L << 20, 7));

    /** A stretch of one part of the base. */
    private record Loan(long start, long end) {
        int length() {
            return (int) (end - start);
        }

        boolean overlaps(Loan other) {
            return start < other.end && other.start < end;
        }

        Loan joined(Loan other) {
            return new Loan(Math.min(start, other.start), Math.max(end, other.end));
        }
    }

    private final Base base;
    private final DataOutputStream out;
    private final long mostBytes;
    private final Allowance allowance;

    /** By the number of a part, where its content is for the reader. Negative until it is used. */
    private final long[] starts;

    private long readersSize;

    private final List<Long> openings = new ArrayList<>();
    private final List<Loan> loans = new ArrayList<>();
    private final ByteArrayOutputStream steps = new ByteArrayOutputStream();
    private final ByteArrayOutputStream newBytes = new ByteArrayOutputStream();
    private final long[] cursors = new long[Segment.DEEPEST + 1];
    private int depth;
    private long lentBytes;
    private long workDone;
    private long written;

    // A step that may yet grow.
    private Step step = Step.NEW;
    private long stepLength;
    private long stepPosition;

    /** @param mostBytes beyond which the delta is given up */
    SegmentWriter(Base base, DataOutputStream out, long mostBytes, Allowance allowance) {
        this.allowance = allowance;
        this.base = base;
        this.out = out;
        this.mostBytes = mostBytes;
        starts = new long[base.partCount()];
        Arrays.fill(starts, 1, starts.length, -1);
        readersSize = base.partAround(0).end();
    }

    void copy(long position, long length) throws IOException {
        makeRoom(0, 0);
        long forReader = forReader(position);
        if (step != Step.COPY || stepPosition + stepLength != forReader) {
            closeStep();
            step = Step.COPY;
            stepPosition = forReader;
        }
        stepLength += length;
    }

    void add(byte[] bytes, int offset, int length) throws IOException {
        makeRoom(length, 0);
        if (step != Step.NEW) {
            closeStep();
            step = Step.NEW;
        }
        stepLength += length;
        newBytes.write(bytes, offset, length);
    }

    /** Has the new bytes of this segment compressed against the base around a position, as far as one part goes. */
    void lend(long position, long before, long after) throws IOException {
        Base.Part part = base.partAround(position);
        long start = Math.max(part.start(), position - before);
        long end = Math.min(part.end(), position + after);
        if (start < end) {
            makeRoom(0, end - start);
            open(part);
            var loan = new Loan(start, end);
            Loan last = loans.isEmpty() ? null : loans.get(loans.size() - 1);
            if (last != null && loan.overlaps(last)) {
                loan = loan.joined(last);
                loans.remove(loans.size() - 1);
                lentBytes -= last.length();
            }
            loans.add(loan);
            lentBytes += loan.length();
        }
    }

    void begin(int level) throws IOException {
        makeRoom(0, 0);
        closeStep();
        Segment.writeNumber(Step.BEGIN.with(level), steps);
        depth++;
    }

    void end() throws IOException {
        makeRoom(0, 0);
        closeStep();
        Segment.writeNumber(Step.END.with(0), steps);
        depth--;
    }

    void flush() throws IOException {
        closeStep();
        var script = new ByteArrayOutputStream();
        writeOpenings(script);
        byte[] dictionary = writeLoans(script);
        steps.writeTo(script);
        int bytes = Segment.writeBlock(script.toByteArray(), new byte[0], SCRIPT_LEVEL, out);
        bytes += Segment.writeBlock(
                newBytes.toByteArray(),
                dictionary,
                requireNonNull(LEVEL_BY_WORK_DONE.floorEntry(workDone)).getValue(),
                out);
        allowance.take(bytes);
        written += bytes;
        if (written > mostBytes) {
            throw DeltaException.lasting("that the two files have too little in common");
        }
        workDone += dictionary.length + newBytes.size();
        openings.clear();
        loans.clear();
        lentBytes = 0;
        steps.reset();
        newBytes.reset();
    }

    private void makeRoom(int moreNewBytes, long moreLent) throws IOException {
        int script = steps.size() + ROOM_FOR_A_LOAN * (loans.size() + openings.size());
        if (script + ROOM_FOR_A_STEP > Segment.MOST_SCRIPT
                || newBytes.size() + moreNewBytes > Segment.MOST_NEW_BYTES
                || Segment.DICTIONARY_PREFIX + lentBytes + moreLent > Segment.MOST_DICTIONARY) {
            flush();
        }
    }

    private void closeStep() {
        if (stepLength > 0) {
            Segment.writeNumber(step.with(stepLength), steps);
            if (step == Step.COPY) {
                Segment.writeNumber(stepPosition - cursors[depth], steps);
                cursors[depth] = stepPosition;
            }
            cursors[depth] += stepLength;
        }
        step = Step.NEW;
        stepLength = 0;
    }

    private long forReader(long position) {
        Base.Part part = base.partAround(position);
        open(part);
        return starts[part.number()] + position - part.start();
    }

    private void open(Base.Part part) {
        if (starts[part.number()] < 0) {
            openings.add(forReader(part.at()));
            starts[part.number()] = readersSize;
            readersSize += part.end() - part.start();
        }
    }

    /** Returns the dictionary. */
    private byte[] writeLoans(ByteArrayOutputStream script) throws IOException {
        loans.sort(Comparator.comparingLong(Loan::start));
        Deque<Loan> apart = new ArrayDeque<>();
        loans.forEach(loan ->
                apart.add(!apart.isEmpty() && loan.overlaps(apart.getLast()) ? loan.joined(apart.removeLast()) : loan));
        byte[] dictionary = new byte
                [Segment.DICTIONARY_PREFIX
                        + apart.stream().mapToInt(Loan::length).sum()];
        Segment.writeNumber(apart.size(), script);
        long last = 0;
        int filled = Segment.DICTIONARY_PREFIX;
        for (Loan loan : apart) {
            Segment.writeNumber(forReader(loan.start) - last, script);
            Segment.writeNumber(loan.length(), script);
            last = forReader(loan.start) + loan.length();
            base.space().read(loan.start, dictionary, filled, loan.length());
            filled += loan.length();
        }
        return dictionary;
    }

    private void writeOpenings(ByteArrayOutputStream script) {
        Segment.writeNumber(openings.size(), script);
        long last = 0;
        for (long position : openings) {
            Segment.writeNumber(position - last, script);
            last = position;
        }
    }
}
