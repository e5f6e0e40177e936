package dev.slipway.node.transfer;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.delta.Offer;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.cache.ReceiptList;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finished artifacts under their digests, and partial ones under the names of their downloads, within one bound. What
 * was used longest ago goes first, unless it is held or being written. Each artifact has {@link ReceiptFiles}, which say who
 * may have it. Safe for any number of threads.
 *
 * <p>Nothing is flushed. Instead, a file is hashed again before its first use after a restart, and whenever something
 * else has touched it.
 */
final class Cache {

    private static final Logger log = LoggerFactory.getLogger(Cache.class);
    private static final Pattern FILE_NAME = Pattern.compile("[0-9a-f]{64}(-[0-9a-f]{64})?");

    private final Path finished;
    private final Path partial;
    private final Path drafts;
    private final ReceiptFiles receipts;
    private final long capacity;
    private final long keepFree;

    /** The size of each file, or what is reserved for it, from the least to the most recently used. */
    private final Map<Path, Long> sizes = new LinkedHashMap<>();

    private final Map<String, FileTime> verified = new HashMap<>();
    private final Map<String, Integer> holds = new HashMap<>();
    /** For digests that are held: how often a delta for one has been seen to get further. */
    private final Map<String, Long> workOn = new HashMap<>();

    private final Set<String> passing = new HashSet<>();
    private final Map<String, Part> writing = new HashMap<>();

    Cache(Path folder, long capacity, long keepFree) throws IOException {
        this.finished = Files.createDirectories(folder.resolve("sha256"));
        this.partial = Files.createDirectories(folder.resolve("partial"));
        this.drafts = folder.resolve("drafts");
        DataFolder.deleteTree(drafts);
        this.receipts = new ReceiptFiles(folder.resolve("receipts"));
        this.capacity = capacity;
        this.keepFree = keepFree;
        try (Stream<Path> artifacts = Files.list(finished);
                Stream<Path> parts = Files.list(partial)) {
            Stream.concat(artifacts, parts)
                    .filter(file -> FILE_NAME.matcher(nameOf(file)).matches())
                    .sorted(Comparator.comparingLong(file -> file.toFile().lastModified()))
                    .forEach(file -> sizes.put(file, file.toFile().length()));
        }
    }

    /** Bytes that came for one receipt are never mixed with those that came for another. */
    static String partName(String sha256, @Nullable String receipt) {
        return receipt == null ? sha256 : sha256 + "-" + receipt;
    }

    synchronized Hold hold(String name) {
        holds.merge(name, 1, Integer::sum);
        var released = new AtomicBoolean();
        return () -> {
            if (!released.getAndSet(true)) {
                release(name);
            }
        };
    }

    /** For one that is held. */
    synchronized void dropWhenUnused(String sha256) {
        passing.add(sha256);
    }

    synchronized boolean isHeld(String sha256) {
        return holds.containsKey(sha256);
    }

    synchronized boolean contains(String sha256) {
        return sizes.containsKey(finished.resolve(sha256));
    }

    synchronized boolean contains(String sha256, Access access) {
        return contains(sha256)
                && (access.isAny() || access.opens(receipts.of(sha256).getReceipts()));
    }

    /** Whether it is here with its own bytes, which are all that a peer would take. */
    synchronized boolean mayPassOn(String sha256, Access access) {
        return contains(sha256, access) && !isRecompressed(sha256);
    }

    synchronized boolean isRecompressed(String sha256) {
        return contains(sha256) && receipts.of(sha256).getStoredSha256() != null;
    }

    /** Unless it is too small to be the base of a delta. */
    synchronized void noteUses(String sha256, List<String> uses) throws IOException {
        if (sizeOf(finished.resolve(sha256)) >= Offer.SMALLEST_FILE) {
            receipts.addUses(sha256, uses);
        }
    }

    /** Those that may be the base of a delta, the most recently used first. */
    synchronized List<Used> used() {
        List<Used> used = new ArrayList<>();
        sizes.forEach((file, size) -> {
            if (size >= Offer.SMALLEST_FILE && file.startsWith(finished)) {
                ReceiptList rights = receipts.of(nameOf(file));
                used.add(new Used(nameOf(file), size, rights.getUses(), rights.getReceipts()));
            }
        });
        Collections.reverse(used);
        return used;
    }

    synchronized void noteWorkOn(String sha256) {
        if (isHeld(sha256)) {
            workOn.merge(sha256, 1L, Long::sum);
        }
    }

    /** A name for a file that may be {@linkplain #adopt adopted}. Its maker deletes it otherwise. */
    Path draft() throws IOException {
        return Files.createDirectories(drafts).resolve(UUID.randomUUID().toString());
    }

    /** Evicts until so many more bytes fit on the disk. Nothing is set aside, so they must be written soon. */
    synchronized void makeRoom(long bytes) throws IOException {
        for (Path file : sizes.keySet().stream().filter(this::isEvictable).toList()) {
            if (bytes > roomOnDisk(null, 0)) {
                remove(file);
            }
        }
        if (bytes > roomOnDisk(null, 0)) {
            throw new IOException("the node's disk is full");
        }
    }

    /** Gives an artifact the receipt that this access earns. */
    synchronized void credit(String sha256, Access access) throws IOException {
        if (contains(sha256)) {
            receipts.add(sha256, access);
        }
    }

    /** The digests of the most recently used artifacts, sorted. */
    synchronized List<String> newest(int count) {
        List<String> all = sizes.keySet().stream()
                .filter(file -> file.startsWith(finished))
                .map(Cache::nameOf)
                .toList();
        return all.stream().skip(Math.max(0, all.size() - count)).sorted().toList();
    }

    /** Empty if it is not there, or no longer has its digest, in which case it is removed. */
    Optional<CachedArtifact> find(String sha256) throws IOException, InterruptedException {
        Path file = finished.resolve(sha256);
        try (Hold whileChecking = hold(sha256)) {
            if (!contains(sha256)) {
                return Optional.empty();
            }
            String stored = storedSha256(sha256);
            if (isUntouched(file) || (Files.exists(file) && Sha256.of(file).equals(stored))) {
                return Optional.of(new CachedArtifact(file, sha256, stored, use(file), hold(sha256)));
            }
            remove(file);
            return Optional.empty();
        }
    }

    /** Opens the partial file of a download, with what an earlier one left in it. One download at a time for a name. */
    synchronized Part open(String name, boolean pinned) throws IOException {
        Files.createDirectories(partial);
        var part = new Part(partial.resolve(name), pinned);
        writing.put(name, part);
        sizes.put(part.file(), part.heldBytes());
        return part;
    }

    /** Makes room for a part to grow to this size. Evicts nothing if that cannot be enough. */
    synchronized void reserve(Part part, long size) throws StepFailure, IOException {
        if (writing.get(nameOf(part.file())) == part && size > sizeOf(part.file())) {
            makeRoom(part, size, part.heldBytes());
        }
    }

    private void makeRoom(Part part, long size, long onDisk) throws StepFailure, IOException {
        List<Path> spare = sizes.keySet().stream().filter(this::isEvictable).toList();
        long reclaimable = spare.stream().mapToLong(this::sizeOf).sum();
        long inCache =
                capacity - (sizes.values().stream().mapToLong(Long::longValue).sum() - sizeOf(part.file()));
        if (size > inCache + reclaimable) {
            throw noSpace(size, inCache + reclaimable, "in the cache (slipway.node.transfer.cache-size)");
        }
        if (size > roomOnDisk(part, onDisk) + reclaimable) {
            throw noSpace(size, roomOnDisk(part, onDisk) + reclaimable, "on the node's disk");
        }
        for (Path file : spare) {
            if (size <= inCache && size <= roomOnDisk(part, onDisk)) {
                break;
            }
            inCache += sizeOf(file);
            remove(file);
        }
        sizes.put(part.file(), size);
    }

    /** Turns a part into the artifact with this digest. */
    synchronized void commit(Part part, String sha256, Access access) throws IOException {
        commit(part, sha256, sha256, access);
    }

    /** An artifact's own bytes take the place of any others, and no others take theirs. */
    private void commit(Part part, String sha256, String storedSha256, Access access) throws IOException {
        part.close();
        if (contains(sha256)) {
            receipts.add(sha256, access);
        } else {
            receipts.begin(sha256, storedSha256, access);
        }
        if (storedSha256.equals(sha256)) {
            receipts.markExact(sha256);
        }
        if (storedSha256.equals(storedSha256(sha256))) {
            use(Files.move(part.file(), Files.createDirectories(finished).resolve(sha256), ATOMIC_MOVE));
        }
        discard(part);
    }

    /** Moves a file in that was made on this node. */
    CachedArtifact adopt(Path file, String sha256) throws StepFailure, IOException {
        return adopt(file, sha256, sha256, Access.ANY);
    }

    /** @param storedSha256 the file's own digest, if it only has the artifact's content */
    synchronized CachedArtifact adopt(Path file, String sha256, String storedSha256, Access access)
            throws StepFailure, IOException {
        Part part = open(Sha256.of(file.toString()), false);
        try {
            long size = Files.size(file);
            // It is on the disk already, so the room that it takes must not be asked for twice.
            Files.move(file, part.file(), REPLACE_EXISTING);
            makeRoom(part, size, size);
            commit(part, sha256, storedSha256, access);
            Path kept = finished.resolve(sha256);
            return new CachedArtifact(kept, sha256, storedSha256(sha256), sizeOf(kept), hold(sha256));
        } finally {
            discard(part);
        }
    }

    /** Closes a part and keeps its bytes for a later download. */
    synchronized void suspend(Part part) throws IOException {
        if (part.heldBytes() == 0) {
            discard(part);
            return;
        }
        writing.remove(nameOf(part.file()));
        sizes.remove(part.file());
        sizes.put(part.file(), part.file().toFile().length());
        try {
            part.checkpoint();
        } finally {
            part.close();
        }
    }

    synchronized void discard(Part part) throws IOException {
        writing.remove(nameOf(part.file()));
        part.close();
        remove(part.file());
    }

    /** Opens what there is of a digest, for a peer. The file stays readable whatever the cache then does with it. */
    synchronized Optional<Stock> read(String sha256, Access access) throws IOException {
        try {
            if (mayPassOn(sha256, access)) {
                return Optional.of(new Stock(FileChannel.open(finished.resolve(sha256)), null));
            }
            Optional<Part> part = arriving(sha256, access).max(Comparator.comparingLong(Part::heldBytes));
            return part.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Stock(FileChannel.open(part.get().file()), part.get()));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** How far the furthest download of a digest has come, for whomever. Another may be waiting for it. */
    synchronized long arrivedBytes(String sha256) {
        return arriving(sha256, Access.ANY).mapToLong(Part::heldBytes).max().orElse(0)
                + workOn.getOrDefault(sha256, 0L);
    }

    private Stream<Part> arriving(String sha256, Access access) {
        Stream<String> names = access.isAny()
                ? writing.keySet().stream().filter(name -> name.startsWith(sha256))
                : access.receipts().stream().map(receipt -> partName(sha256, receipt));
        return names.map(writing::get).filter(Objects::nonNull);
    }

    private synchronized void release(String name) {
        holds.computeIfPresent(name, (unused, count) -> count == 1 ? null : count - 1);
        workOn.keySet().retainAll(holds.keySet());
        if (!holds.containsKey(name) && passing.remove(name)) {
            try {
                remove(finished.resolve(name));
            } catch (IOException e) {
                log.warn("Could not remove {} from the cache: {}", name, e.toString());
            }
        }
    }

    private synchronized String storedSha256(String sha256) {
        return requireNonNullElse(receipts.of(sha256).getStoredSha256(), sha256);
    }

    private synchronized boolean isUntouched(Path file) throws IOException {
        return Files.exists(file) && Files.getLastModifiedTime(file).equals(verified.get(nameOf(file)));
    }

    /** Marks a file as verified and just used. Its time of change carries the order of use over a restart. */
    private synchronized long use(Path file) throws IOException {
        Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
        verified.put(nameOf(file), Files.getLastModifiedTime(file));
        sizes.remove(file);
        sizes.put(file, Files.size(file));
        return sizeOf(file);
    }

    private synchronized void remove(Path file) throws IOException {
        sizes.remove(file);
        if (file.startsWith(partial)) {
            Part.delete(file);
        } else {
            verified.remove(nameOf(file));
            Files.deleteIfExists(file);
            receipts.delete(nameOf(file));
        }
    }

    private boolean isEvictable(Path file) {
        String digest = nameOf(file).split("-", 2)[0];
        return !holds.containsKey(digest) && !writing.containsKey(nameOf(file));
    }

    /** How large the disk lets a part become, after what other downloads have been promised and not yet written. */
    private long roomOnDisk(@Nullable Part part, long onDisk) {
        long room = partial.toFile().getUsableSpace() - keepFree + onDisk;
        for (Part other : writing.values()) {
            room -= other == part ? 0 : Math.max(0, sizeOf(other.file()) - other.heldBytes());
        }
        return room;
    }

    private long sizeOf(Path file) {
        return sizes.getOrDefault(file, 0L);
    }

    private static StepFailure noSpace(long needed, long room, String where) {
        return new StepFailure(
                ErrorCode.NO_SPACE,
                "expected room for " + Figures.size(needed) + " " + where + " and found "
                        + Figures.size(Math.max(0, room)));
    }

    private static String nameOf(Path file) {
        return String.valueOf(file.getFileName());
    }

    /** An artifact, and what it has been for. */
    record Used(String sha256, long size, List<String> uses, List<String> receipts) {}

    /** An open file, and the part that says which of its bytes are there; null if all are. */
    record Stock(FileChannel file, @Nullable Part part) {}
}
