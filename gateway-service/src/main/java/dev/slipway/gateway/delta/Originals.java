package dev.slipway.gateway.delta;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.delta.BoundedFolder;
import dev.slipway.delta.DeltaException;
import dev.slipway.delta.DeltaStore;
import dev.slipway.gateway.blob.Blobs;
import dev.slipway.gateway.http.Digests;
import dev.slipway.origin.Fault;
import dev.slipway.origin.Glimpse;
import dev.slipway.origin.Origin;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.apache.commons.io.output.CountingOutputStream;
import org.springframework.stereotype.Component;

/**
 * The files between which deltas are made: blobs, and copies of what hubs have. As on a node, a copy serves only an environment
 * whose own source has given it. Thread-safe.
 */
@Component
final class Originals {
    private static final Duration SILENCE = Duration.ofSeconds(30);

    private static final long SLOWEST = 256 << 10;

    private final Blobs blobs;
    private final BoundedFolder folder;
    private final Hubs hubs;

    /** So that one file is fetched once, whoever wants it. */
    private final List<Lock> locks =
            Stream.<Lock>generate(ReentrantLock::new).limit(64).toList();

    Originals(Blobs blobs, BoundedFolder folder, Hubs hubs) {
        this.blobs = blobs;
        this.folder = folder;
        this.hubs = hubs;
    }

    /** Empty unless the environment has shown a right to it. */
    Optional<String> digestOf(Piece piece) {
        return piece.isConfirmed()
                ? Optional.of(piece.id())
                : piece.receipts().stream()
                        .flatMap(receipt -> folder.read(noteOf(receipt, piece.id())).stream())
                        .filter(Blobs::isDigest)
                        .findFirst();
    }

    /** What is here, and makes no request. */
    Optional<DeltaStore.Known> find(Piece piece) {
        return digestOf(piece)
                .flatMap(sha256 -> (piece.kind() == Piece.Kind.BLOB ? blobs.find(sha256) : folder.find(copyOf(sha256)))
                        .map(file -> new DeltaStore.Known(sha256, file)));
    }

    DeltaStore.Known obtain(Piece piece) throws IOException, InterruptedException {
        Optional<DeltaStore.Known> here = find(piece);
        if (here.isEmpty() && piece.kind() == Piece.Kind.BLOB) {
            throw new DeltaException("no such upload or build");
        }
        return here.isPresent() ? here.get() : fetchOnce(piece);
    }

    private DeltaStore.Known fetchOnce(Piece piece) throws IOException, InterruptedException {
        Lock lock = locks.get(Math.floorMod(piece.id().hashCode(), locks.size()));
        lock.lockInterruptibly();
        try {
            Optional<DeltaStore.Known> here = find(piece);
            return here.isPresent() ? here.get() : fetch(piece);
        } finally {
            lock.unlock();
        }
    }

    private DeltaStore.Known fetch(Piece piece) throws IOException, InterruptedException {
        Path draft = folder.draft();
        long mostBytes = folder.capacity() / 2;
        try (Origin origin = hubs.originOf(piece)) {
            check(piece, Glimpse.of(origin, SILENCE), mostBytes);
            MessageDigest digest = Digests.start();
            Glimpse read;
            try (OutputStream out = brisk(new DigestOutputStream(blobs.write(draft, mostBytes), digest))) {
                read = Glimpse.whileCopying(origin, SILENCE, out);
            }
            check(piece, read, mostBytes);
            String sha256 = Digests.finish(digest);
            if (piece.kind() != Piece.Kind.UNPINNED && !sha256.equals(piece.id())) {
                throw new DeltaException("another file than sha256:" + piece.id() + " at " + origin.name());
            }
            folder.write(noteOf(piece.receipts().get(0), sha256), sha256);
            // A time of change may be the same for other content, so the next asker has it read again.
            if (piece.kind() == Piece.Kind.UNPINNED
                    && requireNonNull(read.version()).isStrong()) {
                folder.write(noteOf(piece.receipts().get(0), piece.id()), sha256);
            }
            return new DeltaStore.Known(sha256, folder.keep(draft, copyOf(sha256)));
        } catch (Fault fault) {
            throw new DeltaException(fault.getMessage());
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** A hub that trickles would keep one of a few threads, for a delta that nobody would wait for. */
    private static OutputStream brisk(OutputStream out) {
        long began = System.nanoTime();
        return new CountingOutputStream(out) {
            @Override
            protected void afterWrite(int bytes) {
                if (System.nanoTime() - began
                        > SILENCE.plusSeconds(getByteCount() / SLOWEST).toNanos()) {
                    throw new UncheckedIOException(
                            new DeltaException("that the hub gives the gateway less than 256 KiB a second"));
                }
            }
        };
    }

    private static void check(Piece piece, Glimpse glimpse, long mostBytes) throws DeltaException {
        if (piece.kind() == Piece.Kind.UNPINNED && !piece.id().equals(glimpse.fingerprint())) {
            throw new DeltaException("that the URL gives the gateway another file than the node");
        } else if (requireNonNullElse(glimpse.size(), 0L) > mostBytes) {
            throw new DeltaException("a file of more than half of slipway.gateway.delta-size");
        }
    }

    private static String noteOf(String receipt, String id) {
        return Digests.of(receipt + "\n" + id) + ".receipt";
    }

    private static String copyOf(String sha256) {
        return sha256 + ".copy";
    }
}
