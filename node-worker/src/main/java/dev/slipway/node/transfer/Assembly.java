package dev.slipway.node.transfer;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.Answer;
import dev.slipway.origin.Fault;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Range;
import dev.slipway.origin.Version;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the bytes of one download of one content: decides which answers may go into the file, when to start over, and
 * whose fault a wrong digest is. Guarded by the download's lock.
 */
final class Assembly {

    private static final int MOST_WRONG_DIGESTS = 3;

    private final DownloadTarget wanted;
    private final Cache cache;
    private final SourceSelector selector;
    private final Connections connections;
    private final Watchdog watchdog;
    private final Consumer<String> notes;
    private final Set<SourceHealth> contributors = new LinkedHashSet<>();
    private final List<String> wrongDigests = new ArrayList<>();
    private final Set<String> earlierReadings = new HashSet<>();
    private Part part;
    private @Nullable Version version;

    /** Whether the bytes could be wrong although each source has the right file. */
    private boolean doubtful;

    /** Whether only a closed connection has marked the end of the file. */
    private boolean unframed;

    /** Set once a mixture has been wrong, so that the next wrong digest has one culprit. */
    private boolean unmixed;

    Assembly(
            DownloadTarget wanted,
            Cache cache,
            SourceSelector selector,
            Connections connections,
            Watchdog watchdog,
            Consumer<String> notes)
            throws IOException {
        this.wanted = wanted;
        this.cache = cache;
        this.selector = selector;
        this.connections = connections;
        this.watchdog = watchdog;
        this.notes = notes;
        this.part = cache.open(wanted.name(), wanted.isPinned());
        this.doubtful = part.heldBytes() > 0;
    }

    Part part() {
        return part;
    }

    @Nullable
    Version version() {
        return version;
    }

    /** The hub or mirror of whose present version all the bytes are, if that is certain. */
    Optional<Origin> soleSender() {
        return contributors.stream()
                .filter(source -> contributors.size() == 1 && !source.isPeer() && !(wanted.isPinned() && doubtful))
                .map(SourceHealth::origin)
                .findFirst();
    }

    boolean mayMixSources() {
        return !unmixed;
    }

    /** Whether the body may be written to {@link #part}, which is a new one if the old bytes had to go. */
    boolean admit(Connection connection, Answer.Bytes answer, long now) throws Fault, StepFailure, IOException {
        SourceHealth source = connection.source();
        Range range = answer.range();
        Range asked = connection.asked();
        if (range != null && asked != null && !range.overlaps(asked)) {
            source.avoidRanges();
            throw Fault.passing("another range than was asked for");
        }
        if (!wanted.isPinned() && contributors.isEmpty()) {
            source.expect(part.version());
        }
        Long total = answer.total();
        boolean changed = source.hasChanged(answer.version());
        if (changed) {
            watchdog.forget(now);
            startOver(connection, "the content at " + source.name() + " has changed", now);
        } else if (total != null && !part.fits(total)) {
            resize(connection, total, now);
        } else if (unmixed && !contributors.isEmpty() && !contributors.contains(source)) {
            startOver(connection, "changing to " + source.name(), now);
        }
        if (!(range == null ? admitWhole(connection, answer, now) : admitRange(connection, answer, range))) {
            return false;
        }
        if (total != null) {
            cache.reserve(part, total);
            part.setTotal(total);
        }
        doubtful |= !answer.framed() || (contributors.contains(source) && !source.hasSteadyVersion());
        unframed = !answer.framed();
        contributors.add(source);
        version = answer.version();
        part.setVersion(version == null ? null : version.tag());
        return true;
    }

    /** The source says that the artifact ends before the range that was asked for. */
    void pastTheEnd(Connection connection, @Nullable Long total, long now) throws Fault, IOException {
        Range asked = connection.asked();
        long start = asked == null ? 0 : asked.start();
        if (start == 0) {
            connection.source().avoidRanges();
        } else if (part.total() == null
                && part.fits(start)
                && (total == null || total == start)
                && (wanted.isPinned() || !contributors.isEmpty())) {
            part.setTotal(start);
        } else {
            resize(connection, total == null ? start : total, now);
        }
    }

    /** Whether the complete file, which has this digest, is the artifact. If not, the download starts over. */
    boolean accept(String found, long now) throws IOException {
        if (wanted.isPinned() ? found.equals(wanted.sha256()) : !unframed || earlierReadings.contains(found)) {
            return true;
        } else if (wanted.isPinned()) {
            reject(found, now);
        } else {
            readAgain(found, now);
        }
        return false;
    }

    /** Without a length or a digest, a cut looks like the end, and only a second reading tells them apart. */
    private void readAgain(String found, long now) throws IOException {
        earlierReadings.add(found);
        if (earlierReadings.size() >= MOST_WRONG_DIGESTS) {
            Fault fault = Fault.permanent(
                    ErrorCode.CHECKSUM_MISMATCH,
                    "other bytes in each of " + MOST_WRONG_DIGESTS + " readings, with no length to show a cut,");
            contributors.forEach(source -> selector.dismiss(source, fault));
        }
        watchdog.forget(now);
        startOver(null, "the server gave no length, so a second reading must show that the file is whole", now);
    }

    /** Dismisses whoever is surely to blame, and starts over. */
    private void reject(String found, long now) throws IOException {
        Fault fault = Fault.permanent(ErrorCode.CHECKSUM_MISMATCH, "sha256 " + found);
        List<SourceHealth> peers =
                contributors.stream().filter(SourceHealth::isPeer).toList();
        boolean seenBefore = wrongDigests.contains(found);
        wrongDigests.add(found);
        if (!peers.isEmpty()) {
            peers.forEach(peer -> selector.dismiss(peer, fault));
        } else if (contributors.size() > 1) {
            unmixed = true;
        } else if (!doubtful || seenBefore || wrongDigests.size() >= MOST_WRONG_DIGESTS) {
            contributors.forEach(source -> selector.dismiss(source, fault));
            wrongDigests.clear();
        }
        watchdog.forget(now);
        startOver(null, "the bytes have the wrong digest", now);
    }

    private boolean admitWhole(Connection connection, Answer.Bytes answer, long now) throws IOException {
        SourceHealth source = connection.source();
        source.gaveWhole();
        if (connections.count(other -> other != connection && other.isAnswered()) > 0) {
            return false;
        }
        connections.dropAll(other -> other != connection);
        boolean started = part.heldBytes() > 0 || part.total() != null;
        // With a digest and the same size, the bytes that are there can stay, in case a better source turns up.
        if (started && (!wanted.isPinned() || answer.total() == null)) {
            startOver(connection, source.name() + " cannot resume", now);
        } else if (part.heldBytes() > 0) {
            notes.accept(source.name() + " cannot resume; reading it from the start");
        }
        watchdog.restarted(now);
        return true;
    }

    private boolean admitRange(Connection connection, Answer.Bytes answer, Range range) throws Fault {
        SourceHealth source = connection.source();
        Long total = answer.total();
        boolean everything = total != null && range.length() == total && part.heldBytes() == 0;
        Range asked = connection.asked();
        if (asked == null && !everything) {
            throw Fault.passing("a part of the file although all of it was asked for");
        }
        if (!wanted.isPinned() && !everything && !source.hasSteadyVersion()) {
            notes.accept(source.name() + " gives no steady version and the plan no sha256; using one connection");
            source.avoidRanges();
            return false;
        }
        if (asked != null) {
            source.offeredRange();
            if (source.isPeer()
                    && (range.start() > asked.start()
                            || range.end() < Math.min(asked.end(), total == null ? Long.MAX_VALUE : total))) {
                source.relays();
            }
        }
        return true;
    }

    /** A source gives another size than the file has. It is believed unless it is a peer, or another is delivering. */
    private void resize(Connection connection, long size, long now) throws Fault, IOException {
        SourceHealth source = connection.source();
        String found = "a file of another size, " + size + " bytes,";
        if (source.isPeer() || connections.count(other -> other.source() != source && other.isAnswered()) > 0) {
            throw Fault.passing(found);
        }
        startOver(connection, "the size at " + source.name() + " is now " + size + " bytes", now);
    }

    private void startOver(@Nullable Connection survivor, String reason, long now) throws IOException {
        if (selector.remaining().findAny().isPresent()) {
            notes.accept(reason + "; starting over");
        }
        connections.dropAll(connection -> connection != survivor);
        cache.discard(part);
        part = cache.open(wanted.name(), wanted.isPinned());
        contributors.clear();
        doubtful = false;
        watchdog.restarted(now);
    }
}
