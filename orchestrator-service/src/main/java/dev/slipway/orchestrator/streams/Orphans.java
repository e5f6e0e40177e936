package dev.slipway.orchestrator.streams;

import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.FenceProducersOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.StreamsConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Aborts the transaction that a dead orchestrator left open. Until then nobody can take over its tasks, and no reader
 * gets past its records. A broker does the same once the transaction has timed out, but by default looks only every ten
 * seconds, which would double the time of a fail-over.
 */
final class Orphans implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Orphans.class);
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final int CALL_TIMEOUT_MILLIS = 2_000;

    /** One hunt at a time, and one more for whatever happened meanwhile. */
    private final ThreadPoolExecutor hunter = new ThreadPoolExecutor(
            0,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(1),
            task -> new Thread(task, "orchestrator-orphans"),
            new ThreadPoolExecutor.DiscardPolicy());

    /** Returns at once, and looks for as long as a transaction that is open now may take to time out. */
    void hunt(Properties client, Duration transactionTimeout) {
        hunter.execute(() -> {
            try {
                huntWith(client, transactionTimeout);
            } catch (KafkaException e) {
                log.info("Leaving open transactions to the brokers: {}", e.getMessage());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    @Override
    public void close() {
        hunter.shutdownNow();
    }

    private static void huntWith(Properties properties, Duration transactionTimeout) throws InterruptedException {
        var client = new StreamsConfig(properties);
        String application = client.getString(StreamsConfig.APPLICATION_ID_CONFIG);
        Duration session = Duration.ofMillis(
                Long.parseLong(String.valueOf(client.getMainConsumerConfigs(application, application, 0)
                        .get(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG))));
        Admin admin = Admin.create(client.getAdminConfigs(application + "-orphans"));
        try {
            long deadline = System.nanoTime() + transactionTimeout.toNanos();
            while (System.nanoTime() - deadline < 0) {
                try {
                    abortOlderThan(session, application, admin);
                } catch (ExecutionException brokerAwayOrTooOld) {
                    log.debug("Could not look for open transactions", brokerAwayOrTooOld);
                }
                Thread.sleep(PAUSE.toMillis());
            }
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    /** If the owner is alive after all, it is treated as after any timeout, and loses nothing that was committed. */
    private static void abortOlderThan(Duration timeout, String application, Admin admin)
            throws ExecutionException, InterruptedException {
        var overdue = new ListTransactionsOptions()
                .filterStates(List.of(TransactionState.ONGOING))
                .filterOnDuration(timeout.toMillis())
                .timeoutMs(CALL_TIMEOUT_MILLIS);
        List<String> orphans = admin.listTransactions(overdue).all().get().stream()
                .map(TransactionListing::transactionalId)
                .filter(id -> id.startsWith(application + "-"))
                .toList();
        if (!orphans.isEmpty()) {
            log.info("Aborting transactions that have been open for over {} s: {}", timeout.toSeconds(), orphans);
            admin.fenceProducers(orphans, new FenceProducersOptions().timeoutMs(CALL_TIMEOUT_MILLIS))
                    .all()
                    .get();
        }
    }
}
