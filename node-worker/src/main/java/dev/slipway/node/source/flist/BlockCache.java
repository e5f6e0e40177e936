package dev.slipway.node.source.flist;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.Figures;
import dev.slipway.node.transfer.Hold;
import dev.slipway.node.transfer.Sha256;
import dev.slipway.node.transfer.Shelf;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Blocks as their stores have them, within one bound. What was used longest ago goes first, unless it is held. Nothing
 * is flushed, so a reader checks what it gets. Thread-safe.
 */
final class BlockCache implements Shelf {

    private final Path folder;
    private final long capacity;

    /** From the least to the most recently used. */
    private final Map<String, Long> sizes = new LinkedHashMap<>();

    private final List<Set<String>> held = new ArrayList<>();
    private boolean listed;
    private long total;

    BlockCache(Path folder, long capacity) {
        this.folder = folder;
        this.capacity = capacity;
    }

    /** Spares these from eviction, whether or not they are here yet. Comes before any other call. */
    synchronized Hold hold(Set<String> names) throws IOException {
        list();
        for (String name : names) {
            Long size = sizes.remove(name);
            if (size != null) {
                sizes.put(name, size);
                // The order of use outlasts a restart in the files' times.
                boolean unused = folder.resolve(name).toFile().setLastModified(System.currentTimeMillis());
            }
        }
        held.add(names);
        return () -> release(names);
    }

    synchronized boolean has(String name) {
        return sizes.containsKey(name);
    }

    /** Empty if it is missing or damaged. */
    Optional<byte[]> read(String name, Block block) throws IOException {
        return read(name).filter(block::isStoredAs);
    }

    @Override
    public Optional<byte[]> read(String id, Access access) throws IOException {
        Optional<String> name;
        synchronized (this) {
            list();
            name = names(id, access).filter(this::has).findFirst();
        }
        return name.isPresent() ? read(name.get()) : Optional.empty();
    }

    @Override
    public synchronized boolean expects(String id, Access access) {
        return names(id, access).anyMatch(name -> held.stream().anyMatch(names -> names.contains(name)));
    }

    /** Blocks are too many for a list of receipts each, so the receipt is part of a block's name. It earns the first. */
    static Stream<String> names(String id, Access access) {
        return access.receipts().stream()
                .map(receipt -> receipt.equals(Access.UNRECORDED) ? id : Sha256.of(receipt + id));
    }

    private Optional<byte[]> read(String name) throws IOException {
        try (InputStream in = Files.newInputStream(folder.resolve(name))) {
            return Optional.of(in.readNBytes(Block.MAX_STORED_BYTES));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    synchronized void write(String name, byte[] stored) throws StepFailure, IOException {
        total -= Objects.requireNonNullElse(sizes.remove(name), 0L);
        for (Iterator<Map.Entry<String, Long>> oldest = sizes.entrySet().iterator();
                total + stored.length > capacity; ) {
            if (!oldest.hasNext()) {
                throw new StepFailure(
                        ErrorCode.NO_SPACE,
                        "expected room for the flist's blocks and found all " + Figures.size(capacity)
                                + " of slipway.node.flist.cache-size in use");
            }
            Map.Entry<String, Long> spare = oldest.next();
            if (held.stream().noneMatch(names -> names.contains(spare.getKey()))) {
                Files.deleteIfExists(folder.resolve(spare.getKey()));
                total -= spare.getValue();
                oldest.remove();
            }
        }
        // Counted first, so that a file which is cut short is evicted like any other.
        sizes.put(name, (long) stored.length);
        total += stored.length;
        Files.write(folder.resolve(name), stored);
    }

    private synchronized void release(Set<String> names) {
        held.remove(names);
    }

    /** Not at the start, since most nodes never see an flist. */
    private void list() throws IOException {
        Files.createDirectories(folder);
        if (!listed) {
            try (Stream<Path> files = Files.list(folder)) {
                files.map(file -> Map.entry(file.toFile().lastModified(), file.toFile()))
                        .sorted(Map.Entry.comparingByKey())
                        .forEach(file -> sizes.put(
                                file.getValue().getName(), file.getValue().length()));
            }
            total = sizes.values().stream().mapToLong(Long::longValue).sum();
            listed = true;
        }
    }
}
