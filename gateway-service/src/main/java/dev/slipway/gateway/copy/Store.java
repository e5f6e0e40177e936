package dev.slipway.gateway.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sorted keys and values on disk. One thread writes, any number read. A crash loses whole batches from the end. */
public final class Store implements AutoCloseable {

    /** One row of a scan, valid only while it is being visited. Its value is read when it is asked for. */
    public static final class Row<T> {

        private final Table<T> table;
        private final RocksIterator position;

        private Row(Table<T> table, RocksIterator position) {
            this.table = table;
            this.position = position;
        }

        public String key() {
            return new String(position.key(), UTF_8).substring(table.prefix().length());
        }

        public T value() {
            return table.decoder().apply(position.value());
        }

        public int bytes() {
            return position.value().length;
        }
    }

    private interface Access<T> {
        T run() throws RocksDBException;
    }

    private static final Logger log = LoggerFactory.getLogger(Store.class);

    /** No UTF-8 text has this byte, so it sorts after every key. */
    private static final byte LAST_BYTE = (byte) 0xff;

    private static final byte[] FLEETING_FAMILY = "fleeting".getBytes(UTF_8);

    private final DBOptions options;
    private final BloomFilter filter;
    private final ColumnFamilyOptions lastingOptions;
    private final ColumnFamilyOptions fleetingOptions;

    /** That of the lasting rows, and that of the fleeting ones. */
    private final List<ColumnFamilyHandle> families = new ArrayList<>();

    private final RocksDB db;

    /** Using a closed database would crash the JVM, so closing waits for everyone who is inside. */
    private final ReadWriteLock closing = new ReentrantReadWriteLock();

    private boolean closed;

    Store(Path folder) {
        RocksDB.loadLibrary();
        options = new DBOptions()
                .setCreateIfMissing(true)
                .setCreateMissingColumnFamilies(true)
                .setAllowFAllocate(false)
                .setMaxOpenFiles(256)
                .setMaxLogFileSize(1 << 20)
                .setKeepLogFileNum(2);
        filter = new BloomFilter();
        lastingOptions = new ColumnFamilyOptions()
                .setTableFormatConfig(new BlockBasedTableConfig().setFilterPolicy(filter))
                .setCompressionType(CompressionType.LZ4_COMPRESSION)
                .setWriteBufferSize(8 << 20)
                .setMaxBytesForLevelBase(32 << 20)
                .setTargetFileSizeBase(8 << 20);
        fleetingOptions = new ColumnFamilyOptions()
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setWriteBufferSize(1 << 20)
                .setLevel0FileNumCompactionTrigger(1);
        try {
            Files.createDirectories(folder);
            db = open(folder.toString());
        } catch (IOException | RocksDBException e) {
            closeOptions();
            throw new IllegalStateException(
                    "Could not open " + folder + "; each gateway needs a data folder of its own: " + e.getMessage(), e);
        }
    }

    private RocksDB open(String folder) throws RocksDBException {
        List<ColumnFamilyDescriptor> descriptors = List.of(
                new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, lastingOptions),
                new ColumnFamilyDescriptor(FLEETING_FAMILY, fleetingOptions));
        try {
            return RocksDB.open(options, folder, descriptors, families);
        } catch (RocksDBException e) {
            if (e.getStatus() == null || e.getStatus().getCode() != Status.Code.Corruption) {
                throw e;
            }
            log.warn("The copy in {} is damaged and will be rebuilt: {}", folder, e.getMessage());
            try (var defaults = new Options()) {
                RocksDB.destroyDB(folder, defaults);
            }
            return RocksDB.open(options, folder, descriptors, families);
        }
    }

    public <T> Optional<T> get(Table<T> table, String key) {
        return access(() ->
                        Optional.ofNullable(db.get(familyOf(table.prefix()), (table.prefix() + key).getBytes(UTF_8))))
                .map(table.decoder());
    }

    /** Visits the rows with keys above {@code after}, in order, for as long as the visitor answers true. */
    public <T> void scan(Table<T> table, String after, Predicate<Row<T>> visitor) {
        byte[] start = (table.prefix() + after + "\0").getBytes(UTF_8);
        iterate(table, rows -> {
            var row = new Row<>(table, rows);
            rows.seek(start);
            while (rows.isValid() && visitor.test(row)) {
                rows.next();
            }
        });
    }

    /** Visits the rows from the last to the first, for as long as the visitor answers true. */
    public <T> void scanBackwards(Table<T> table, Predicate<Row<T>> visitor) {
        iterate(table, rows -> {
            var row = new Row<>(table, rows);
            rows.seekToLast();
            while (rows.isValid() && visitor.test(row)) {
                rows.prev();
            }
        });
    }

    public boolean hasAny(Table<?> table) {
        var found = new AtomicBoolean();
        scan(table, "", row -> !found.compareAndSet(false, true));
        return found.get();
    }

    /** Something of every row. Only for tables whose size does not grow with history. */
    public <T, R> List<R> all(Table<T> table, Function<Row<T>, R> part) {
        List<R> parts = new ArrayList<>();
        scan(table, "", row -> parts.add(part.apply(row)));
        return parts;
    }

    void write(Map<String, Optional<byte[]>> changes) {
        access(() -> {
            try (var batch = new WriteBatch();
                    var unsynced = new WriteOptions()) {
                for (var change : changes.entrySet()) {
                    byte[] key = change.getKey().getBytes(UTF_8);
                    if (change.getValue().isPresent()) {
                        batch.put(
                                familyOf(change.getKey()),
                                key,
                                change.getValue().get());
                    } else {
                        batch.delete(familyOf(change.getKey()), key);
                    }
                }
                db.write(unsynced, batch);
            }
            return true;
        });
    }

    void clear() {
        access(() -> {
            try (var batch = new WriteBatch();
                    var unsynced = new WriteOptions()) {
                for (ColumnFamilyHandle family : families) {
                    batch.deleteRange(family, new byte[] {0}, new byte[] {LAST_BYTE});
                }
                db.write(unsynced, batch);
            }
            for (ColumnFamilyHandle family : families) {
                db.compactRange(family);
            }
            return true;
        });
    }

    @Override
    public void close() {
        closing.writeLock().lock();
        try {
            closed = true;
            families.forEach(ColumnFamilyHandle::close);
            db.close();
            closeOptions();
        } finally {
            closing.writeLock().unlock();
        }
    }

    private void closeOptions() {
        options.close();
        lastingOptions.close();
        fleetingOptions.close();
        filter.close();
    }

    private ColumnFamilyHandle familyOf(String key) {
        return families.get(Table.isFleeting(key) ? 1 : 0);
    }

    private void iterate(Table<?> table, Consumer<RocksIterator> walk) {
        byte[] first = table.prefix().getBytes(UTF_8);
        byte[] end = Arrays.copyOf(first, first.length + 1);
        end[first.length] = LAST_BYTE;
        access(() -> {
            try (var lower = new Slice(first);
                    var upper = new Slice(end);
                    var bounds = new ReadOptions();
                    var rows = db.newIterator(
                            familyOf(table.prefix()),
                            bounds.setIterateLowerBound(lower).setIterateUpperBound(upper))) {
                walk.accept(rows);
                rows.status();
            }
            return true;
        });
    }

    private <T> T access(Access<T> access) {
        closing.readLock().lock();
        try {
            if (closed) {
                throw new IllegalStateException("The gateway is stopping");
            }
            return access.run();
        } catch (RocksDBException e) {
            throw new IllegalStateException("The local copy failed: " + e.getMessage(), e);
        } finally {
            closing.readLock().unlock();
        }
    }
}
