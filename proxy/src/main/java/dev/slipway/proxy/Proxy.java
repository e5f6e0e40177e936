package dev.slipway.proxy;

import static java.util.Objects.requireNonNullElseGet;

import dev.slipway.proxy.api.Mailbox;
import dev.slipway.proxy.api.Orders;
import dev.slipway.proxy.api.ProxyState;
import dev.slipway.proxy.tls.Certificates;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Serves the last orders in its mailbox, for as long as that holds any. It needs nobody else: while the worker or the
 * control plane is away, it keeps its routes and goes by its own connections to tell which instances answer.
 */
public final class Proxy implements AutoCloseable {
    private static final Logger log = Logger.getLogger(Proxy.class.getName());
    private static final Duration GLANCE = Duration.ofMillis(100);
    private static final Duration BETWEEN_RENEWALS = Duration.ofSeconds(1);

    private final Mailbox mailbox;
    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setWorkerPoolSize(1)
            .setInternalBlockingPoolSize(1)
            .setUseDaemonThread(true)
            .setFileSystemOptions(
                    new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false)));
    private final Context loop = vertx.getOrCreateContext();
    private final Certificates certificates;
    private final Thread renewer = new Thread(this::renew, "certificates");
    private @Nullable Switchboard switchboard;
    private Claims claims = Claims.NONE;
    private List<Object> ordersRead = List.of();
    private @Nullable ProxyState written;

    Proxy(Path folder, Clock clock) {
        mailbox = new Mailbox(folder);
        certificates = new Certificates(folder.resolve("certificates"), vertx, clock);
        renewer.setDaemon(true);
    }

    /** The argument is the mailbox's folder. */
    public static void main(String[] args) throws InterruptedException {
        try (var proxy = new Proxy(Path.of(args[0]), Clock.systemUTC())) {
            proxy.run();
        }
    }

    void run() throws InterruptedException {
        renewer.start();
        for (String noted = ""; !Files.notExists(mailbox.ordersFile()); Thread.sleep(GLANCE.toMillis())) {
            try {
                readOrders();
                writeState();
                noted = "";
            } catch (IOException | ExecutionException e) {
                // A full disk is no reason to stop serving.
                if (!noted.equals(e.toString())) {
                    log.log(Level.WARNING, "Goes on with the routes that it has", e);
                }
                noted = e.toString();
            }
        }
    }

    @Override
    public void close() {
        renewer.interrupt();
        vertx.close().await();
    }

    private void readOrders() throws IOException, InterruptedException, ExecutionException {
        BasicFileAttributes file = Files.readAttributes(mailbox.ordersFile(), BasicFileAttributes.class);
        List<Object> stamp = List.of(file.fileKey(), file.lastModifiedTime(), file.size());
        Orders orders = stamp.equals(ordersRead) ? null : mailbox.orders().orElse(null);
        if (orders != null) {
            Claims next = claims.next(orders);
            certificates.follow(orders.acme(), next.hosts());
            switchboard = onTheLoop(() -> {
                Switchboard board =
                        requireNonNullElseGet(switchboard, () -> new Switchboard(vertx, certificates, orders));
                board.follow(orders, next);
                return Future.succeededFuture(board);
            });
            claims = next;
            ordersRead = stamp;
        }
    }

    private void writeState() throws IOException, InterruptedException, ExecutionException {
        if (switchboard != null) {
            ProxyState state = onTheLoop(switchboard::review);
            if (!state.equals(written)) {
                mailbox.put(state);
                written = state;
            }
        }
    }

    private <T> T onTheLoop(Supplier<Future<T>> task) throws InterruptedException, ExecutionException {
        Promise<Void> started = Promise.promise();
        Future<T> result = started.future().compose(now -> task.get());
        loop.runOnContext(now -> started.complete());
        return result.toCompletionStage().toCompletableFuture().get();
    }

    private void renew() {
        try {
            while (true) {
                // First, so that the port is open when the server asks.
                Thread.sleep(BETWEEN_RENEWALS.toMillis());
                certificates.renew();
            }
        } catch (InterruptedException closed) {
            // That is how it ends.
        }
    }
}
