package dev.slipway.proxy;

import static org.awaitility.Awaitility.await;

import dev.slipway.proxy.api.Mailbox;
import dev.slipway.proxy.api.Orders;
import dev.slipway.proxy.api.ProxyState;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A proxy in this JVM. It has a loopback address to itself, so its ports can be fixed. */
final class RunningProxy implements AutoCloseable {
    static final int STABLE = 7001;
    static final int HTTP = 7080;
    static final int HTTPS = 7443;

    private static final AtomicInteger HOSTS = new AtomicInteger();

    final String host = "127.77.%d.%d".formatted(ProcessHandle.current().pid() % 250, HOSTS.incrementAndGet());
    Orders.Acme acme = new Orders.Acme(Orders.Acme.LETS_ENCRYPT, null, null);

    private final Mailbox mailbox;
    private final Proxy proxy;
    private final Thread thread;
    private int orders;

    RunningProxy(Path folder) throws IOException {
        this(folder, Clock.systemUTC());
    }

    RunningProxy(Path folder, Clock clock) throws IOException {
        mailbox = new Mailbox(Files.createDirectories(folder));
        proxy = new Proxy(folder, clock);
        thread = new Thread(() -> {
            try {
                proxy.run();
            } catch (InterruptedException closed) {
                // That is how it ends.
            }
        });
    }

    static Orders.Target target(long generation, int port, int weight) {
        return new Orders.Target(generation, "127.0.0.1", port, weight, false, null);
    }

    static Orders.Route route(Orders.Protocol protocol, Orders.Target... targets) {
        return new Orders.Route(
                new Orders.Name("shop", "web", "http"),
                protocol,
                List.of(STABLE),
                false,
                List.of(),
                null,
                List.of(),
                30_000,
                "trial",
                List.of(targets));
    }

    static Orders.Route named(
            String environment, String name, Path certificate, List<String> peers, Orders.Target... targets) {
        return new Orders.Route(
                new Orders.Name(environment, "web", "http"),
                Orders.Protocol.HTTP,
                List.of(),
                false,
                List.of(name),
                certificate == null ? null : certificate.toString(),
                peers,
                0,
                null,
                List.of(targets));
    }

    /** Returns once they are in force. */
    void serve(Orders.Route... routes) throws IOException {
        String id = host + "/" + ++orders;
        mailbox.put(new Orders(id, new Orders.Listening(host, HTTP, HTTPS), acme, List.of(routes)));
        if (orders == 1) {
            thread.start();
        }
        await().until(() ->
                mailbox.state().filter(state -> state.ordersId().equals(id)).isPresent());
    }

    ProxyState state() throws IOException {
        return mailbox.state().orElseThrow();
    }

    ProxyState.RouteState route() throws IOException {
        return state().routes().get(0);
    }

    URI uri(String path) {
        return URI.create("http://" + host + ":" + STABLE + path);
    }

    @Override
    public void close() {
        thread.interrupt();
        proxy.close();
    }
}
