package dev.slipway.gateway.copy;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.schemas.topic.MetadataWatch;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.wire.UnreadableRecordException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A store, and the thread that keeps it in step with its topics. Records are stored together with the positions after
 * them, so a crash repeats nothing and skips nothing. Whenever Kafka has been away the thread connects anew, and checks
 * that it is still the same Kafka.
 */
public final class LocalCopy implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(LocalCopy.class);
    private static final Duration FIRST_POLLS = Duration.ofMillis(50);
    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(1);
    private static final Duration UPKEEP_INTERVAL = Duration.ofMinutes(1);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    private final String name;
    private final Projection projection;
    private final Cluster cluster;
    private final Watchers watchers;
    private final Clock clock;
    private final Duration patience;
    private final Map<String, Topic<?>> topics = new HashMap<>();
    private final List<TopicPartition> partitions = new ArrayList<>();
    private final Store store;
    private final Bookmarks bookmarks;
    private final Thread follower;
    private final CountDownLatch tried = new CountDownLatch(1);

    private volatile @Nullable CatchUp connection;
    private volatile Map<TopicPartition, Long> reached = Map.of();
    private volatile Instant inDoubtUntil = Instant.MIN;
    private volatile boolean caughtUp;
    private volatile boolean closed;

    public LocalCopy(
            String name,
            Projection projection,
            Cluster cluster,
            Watchers watchers,
            Clock clock,
            GatewaySettings settings) {
        this.name = name;
        this.projection = projection;
        this.cluster = cluster;
        this.watchers = watchers;
        this.clock = clock;
        patience = settings.waits().kafka();
        for (Topic<?> topic : projection.topics()) {
            topics.put(topic.name(), topic);
            partitions.addAll(topic.allPartitions());
        }
        store = new Store(settings.dataDir().resolve(name));
        bookmarks = new Bookmarks(store, projection);
        follower = new Thread(this::run, "gateway-" + name);
        follower.setDaemon(true);
        follower.start();
    }

    public Store store() {
        return store;
    }

    /** Waits, for a bounded time, until the store holds all that is committed now. Does not wait while Kafka is away. */
    public Freshness catchUp() {
        Freshness freshness = startCatchingUp().join();
        return freshness == Freshness.STALE && bookmarks.wholeAt().isEmpty() ? Freshness.BEHIND : freshness;
    }

    /**
     * For a reader that deletes by what it does not find. Empty unless the store held all that is committed now, and was
     * not begun anew while it was being read.
     */
    public <T> Optional<T> readWhole(Function<Store, T> reader) {
        // A store is emptied only between connections.
        return vouch().join()
                .flatMap(unbroken -> Optional.of(reader.apply(store)).filter(result -> unbroken.getAsBoolean()));
    }

    /**
     * For a reader that must not wait, and tells others what it does not find. Completes once the store holds all that is
     * committed now, with a test of whether it has only moved forward since. Empty if it cannot get there at present.
     */
    public CompletableFuture<Optional<BooleanSupplier>> vouch() {
        CatchUp current = connection;
        if (current == null || isInDoubt()) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        return current.ask()
                .thenApply(freshness ->
                        freshness == Freshness.CURRENT ? Optional.of(() -> !current.isOver()) : Optional.empty());
    }

    /** Waits, for a bounded time, until its first try to connect is over. Before that it takes Kafka to be away. */
    public void awaitFirstTry() {
        try {
            var unused = tried.await(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Whether it is following Kafka, and has caught up since it last connected. */
    public boolean isConnected() {
        CatchUp current = connection;
        return current != null && !current.isOver() && current.hasBeenCurrent();
    }

    /** For a thread that must not wait. STALE here says only that Kafka is away, and nothing of what the store holds. */
    public CompletableFuture<Freshness> startCatchingUp() {
        CatchUp current = connection;
        return current == null
                ? CompletableFuture.completedFuture(Freshness.STALE)
                : current.ask().copy();
    }

    /** Waits, for a bounded time, until a change of the subject makes the condition true. */
    public void await(Subject subject, BooleanSupplier condition) {
        var changes = new Semaphore(0);
        Runnable watcher = changes::release;
        long deadline = System.nanoTime() + patience.toNanos();
        watchers.add(subject, watcher);
        try {
            boolean changed = true;
            while (changed && !condition.getAsBoolean()) {
                changed = changes.tryAcquire(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            watchers.remove(subject, watcher);
        }
    }

    /** The next offset to read in each partition. Empty until it has first read. */
    public Map<TopicPartition, Long> positions() {
        return reached;
    }

    /**
     * Whether Kafka has only just come back. A broker that wakes from a long pause believes for a moment that it still
     * leads, and then says that a topic ends before it does.
     */
    public boolean isInDoubt() {
        return clock.instant().isBefore(inDoubtUntil);
    }

    /** Whether it has been current at some time since this process started. */
    public boolean hasCaughtUp() {
        return caughtUp;
    }

    @Override
    public void close() {
        closed = true;
        follower.interrupt();
        try {
            follower.join(patience.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        store.close();
    }

    private void run() {
        try {
            while (!closed) {
                try {
                    connect();
                } catch (ExecutionException | RuntimeException e) {
                    tried.countDown();
                    if (!closed) {
                        log.warn("The copy of the {} is held up: {}", name, e.toString());
                        Thread.sleep(RETRY_PAUSE.toMillis());
                    }
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void connect() throws InterruptedException, ExecutionException {
        Admin admin = cluster.connect();
        var catchUp = new CatchUp(admin, partitions, patience);
        try {
            var source = new Source(admin);
            var batch = new Batch(store);
            bookmarks.attach(source.identity, clock.instant(), batch);
            batch.commit(watchers);
            projection.resume(store);
            if (caughtUp) {
                inDoubtUntil = clock.instant().plus(patience.multipliedBy(2));
            }
            connection = catchUp;
            tried.countDown();
            KafkaConsumer<String, byte[]> consumer = cluster.follower(name, source.metadata);
            try {
                seek(consumer);
                follow(consumer, source, catchUp);
                log.warn("Kafka does not answer; the copy of the {} is stale until it does", name);
            } catch (OffsetOutOfRangeException e) {
                catchUp.end();
                source.confirm();
                discardIfAhead(consumer, e.offsetOutOfRangePartitions());
            } finally {
                consumer.close(CloseOptions.timeout(Duration.ZERO));
            }
        } finally {
            catchUp.end();
            admin.close(Duration.ZERO);
        }
    }

    private void seek(KafkaConsumer<String, byte[]> consumer) {
        consumer.assign(partitions);
        consumer.beginningOffsets(partitions, patience)
                .forEach((partition, first) -> consumer.seek(
                        partition, Math.max(first, bookmarks.position(partition).orElse(first))));
    }

    /** A position below the beginning only means that retention was faster, and the next connection skips ahead. */
    private void discardIfAhead(KafkaConsumer<String, byte[]> consumer, Map<TopicPartition, Long> refused) {
        Map<TopicPartition, Long> firsts = consumer.beginningOffsets(refused.keySet(), patience);
        if (refused.entrySet().stream().anyMatch(lost -> lost.getValue() > firsts.getOrDefault(lost.getKey(), 0L))) {
            bookmarks.discard("it holds records that Kafka no longer has");
        }
    }

    private void follow(KafkaConsumer<String, byte[]> consumer, Source source, CatchUp catchUp)
            throws InterruptedException, ExecutionException {
        Instant nextProbe = Instant.MIN;
        Instant nextUpkeep = Instant.MIN;
        while (!closed && !catchUp.isOver()) {
            Instant now = clock.instant();
            if (now.isAfter(nextProbe)) {
                // Notices an outage before a reader has to.
                var unused = catchUp.ask();
                nextProbe = now.plus(PROBE_INTERVAL);
            }
            // A record ends a poll at once. Until the copy is first current, the answer to a probe must not wait
            // either.
            Map<TopicPartition, Long> positions =
                    storeNextRecords(consumer, source, nextUpkeep.equals(Instant.MIN) ? FIRST_POLLS : PROBE_INTERVAL);
            var batch = new Batch(store);
            projection.tidy(
                    store, batch, partition -> consumer.currentLag(partition).orElse(1) == 0);
            if (catchUp.hasBeenCurrent() && now.isAfter(nextUpkeep)) {
                bookmarks.setWholeAt(now, batch);
                batch.deleteExpired(now);
                nextUpkeep = now.plus(UPKEEP_INTERVAL);
            }
            batch.commit(watchers);
            caughtUp = caughtUp || nextUpkeep.isAfter(now);
            reached = positions;
            catchUp.advance(positions);
        }
    }

    private Map<TopicPartition, Long> storeNextRecords(
            KafkaConsumer<String, byte[]> consumer, Source source, Duration wait)
            throws InterruptedException, ExecutionException {
        ConsumerRecords<String, byte[]> records = consumer.poll(wait);
        if (!records.isEmpty() && source.metadata.takeUpdate()) {
            source.confirm();
        }
        var batch = new Batch(store);
        records.forEach(record -> apply(record, batch));
        Map<TopicPartition, Long> positions = new HashMap<>();
        partitions.forEach(partition -> positions.put(partition, consumer.position(partition, patience)));
        records.partitions()
                .forEach(
                        partition -> bookmarks.setPosition(partition, requireNonNull(positions.get(partition)), batch));
        batch.commit(watchers);
        return positions;
    }

    private void apply(ConsumerRecord<String, byte[]> record, Batch batch) {
        Topic<?> topic = requireNonNull(topics.get(record.topic()));
        try {
            if (record.key() == null) {
                throw new IllegalArgumentException("expected a key and found none");
            }
            SpecificRecord value = record.value() == null ? null : cluster.decode(topic, record.value());
            Instant time = Instant.ofEpochMilli(record.timestamp());
            projection.apply(new Projection.Change(topic, record.key(), value, record.offset(), time), batch);
        } catch (UnreadableRecordException | IllegalArgumentException e) {
            log.warn("Skipped {}-{} at {}: {}", record.topic(), record.partition(), record.offset(), e.getMessage());
            if (record.key() != null) {
                projection.skipped(topic, record.key(), batch);
            }
        }
    }

    /** The topics that one connection began with. */
    private final class Source {

        private final Admin admin;
        private final String identity;
        private final MetadataWatch metadata = new MetadataWatch();

        Source(Admin admin) throws InterruptedException, ExecutionException {
            this.admin = admin;
            identity = Cluster.identity(admin, projection.topics(), patience);
        }

        /** Ends the connection if others have taken their names. The next one finds out what that means. */
        void confirm() throws InterruptedException, ExecutionException {
            if (!identity.equals(Cluster.identity(admin, projection.topics(), patience))) {
                throw new IllegalStateException("its topics have been replaced");
            }
        }
    }
}
