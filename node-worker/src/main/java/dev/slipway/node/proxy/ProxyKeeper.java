package dev.slipway.node.proxy;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.machine.Ports;
import dev.slipway.node.machine.Secrets;
import dev.slipway.node.report.Reporter;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.proxy.api.Mailbox;
import dev.slipway.proxy.api.ProxyState;
import dev.slipway.schemas.journal.Hosts;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Routing;
import dev.slipway.schemas.plan.StableAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.stereotype.Component;

/**
 * Runs a proxy while the node has routes. Other threads only say what is wanted. The keeper's own writes that down,
 * hands it to the proxy, and reports once the proxy has confirmed it.
 */
@Component
@EnableConfigurationProperties(ProxySettings.class)
public final class ProxyKeeper {
    private static final Logger log = LoggerFactory.getLogger(ProxyKeeper.class);
    private static final Duration WHILE_UNCONFIRMED = Duration.ofMillis(20);
    private static final Duration HASTE = Duration.ofSeconds(3);
    private static final Duration GLANCE = Duration.ofMillis(250);
    private static final Duration TIME_TO_CLOSE = Duration.ofSeconds(10);

    /** A node's name may lead elsewhere by then, or a certificate's file have been renewed. */
    private static final Duration ORDERS_LAST = Duration.ofSeconds(30);

    /** For the last requests of a proxy that has no routes left, and for an instance that waits for the proxy. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final NodeSettings node;
    private final ProxySettings settings;
    private final Ports ports;
    private final RouteJournal journal;
    private final Mailbox mailbox;
    private final ProxyProcess process;
    private final OrderWriter writer;
    private final RouteSecrets secrets;
    private final ProxyReporter reporter;

    // Guarded by this.
    private final Map<String, Routing> wanted = new TreeMap<>();
    private final Withdrawals withdrawals = new Withdrawals();
    private boolean changed;
    private @Nullable ProxyReports confirmed;

    // The keeper's own.
    private Map<String, Routing> tables;
    private OrderWriter.@Nullable Written written;
    private long writtenAt;

    ProxyKeeper(
            NodeSettings node,
            ProxySettings settings,
            DataFolder data,
            Launcher launcher,
            Ports ports,
            Secrets secrets,
            Transfers transfers,
            Reporter reporter)
            throws IOException {
        this.node = node;
        this.settings = settings;
        this.ports = ports;
        this.secrets = new RouteSecrets(node.id(), transfers, secrets);
        this.reporter = new ProxyReporter(reporter);
        var workspace = new Workspace(new GenerationId("slipway", "_proxy", 0, 0), data.folder("proxy"));
        journal = new RouteJournal(data.folder("journal/routes"));
        mailbox = new Mailbox(workspace.folder());
        process = new ProxyProcess(launcher, workspace, settings.classPath());
        writer = new OrderWriter(settings, secrets, new SecretFiles(workspace));
        tables = journal.read();
        wanted.putAll(tables);
    }

    public synchronized Set<String> environments() {
        return Set.copyOf(wanted.keySet());
    }

    /** Null withdraws the environment's routes. A repetition is answered too. */
    public synchronized void want(String environment, @Nullable Routing routing) {
        if (!Objects.equals(wanted.get(environment), routing)) {
            withdrawals.note(environment, wanted.get(environment), routing);
            wanted.compute(environment, (name, before) -> routing);
            confirmed = null;
        }
        reporter.sayAgain(environment);
        changed = true;
        notifyAll();
    }

    public void restate() {
        reporter.sayAllAgain();
    }

    /** The addresses that a dependent is given, with this node's in place of each stable one. */
    public Map<String, Map<String, String>> localise(Map<String, Map<String, String>> upstreams) {
        var hosts = new Hosts(listenHost(), "");
        Map<String, Map<String, String>> local = new TreeMap<>();
        upstreams.forEach((workload, addresses) -> {
            Map<String, String> own = new TreeMap<>(addresses);
            own.replaceAll((port, address) -> StableAddress.numberIn(address)
                    .map(number -> Ports.endpoint(hosts, number).address())
                    .orElse(address));
            local.put(workload, own);
        });
        return local;
    }

    /** Comes before a start: the proxy must have opened the ports of its dependencies, and let go of any that it publishes. */
    public synchronized void awaitRoutes(String environment, Generation generation)
            throws StepFailure, InterruptedException {
        List<Integer> needed = generation.getUpstreams().values().stream()
                .flatMap(addresses -> addresses.values().stream())
                .flatMap(address -> StableAddress.numberIn(address).stream())
                .toList();
        boolean publishes =
                generation.getDefinition().getPorts().values().stream().anyMatch(port -> port.getPublished() != null);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while ((publishes || !needed.isEmpty())
                && wanted.containsKey(environment)
                && confirmed == null
                && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        for (int number : needed) {
            StepFailure obstacle = confirmed == null
                    ? null
                    : confirmed.obstacleAt(environment, number).orElse(null);
            if (obstacle != null) {
                throw obstacle;
            }
        }
    }

    /** The proxy closes a port a moment after it has confirmed routes without it, and those may be the next record. */
    public synchronized Duration timeToClosePorts(String environment) {
        return wanted.containsKey(environment) ? TIME_TO_CLOSE : Duration.ZERO;
    }

    /**
     * Comes before a stop. The orchestrator's time for draining may have run out while this node was away, and then its
     * proxy is only now hearing of the withdrawal.
     */
    public synchronized void awaitLastRequests(GenerationId id, Duration drain) throws InterruptedException {
        // The routes without it may be the next record.
        Optional<Long> since = isRouted(id) ? Optional.of(System.nanoTime()) : withdrawals.timeOf(id);
        if (since.isEmpty()) {
            return;
        }
        long deadline = since.get() + Math.min(drain.toNanos(), Withdrawals.LAST_REQUESTS.toNanos());
        while ((isRouted(id)
                        || confirmed == null
                        || confirmed.draining(id.environment()).contains(id.number()))
                && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    /** Goes on until the thread is interrupted. */
    public void run() throws InterruptedException {
        boolean begun = false;
        for (String noted = ""; ; ) {
            Duration pause = GLANCE;
            try {
                if (!begun) {
                    process.adopt();
                    writer.forgetCertificates();
                    begun = true;
                    mailbox.orders().ifPresent(former -> writer.recall(tables, former));
                }
                pause = turn();
                noted = "";
            } catch (IOException e) {
                if (!noted.equals(e.toString())) {
                    log.error("Could not give the proxy its routes", e);
                }
                noted = e.toString();
            }
            awaitChange(pause);
        }
    }

    /** For a worker whose workloads stop with it, once its thread has ended. */
    public void stopProxy() throws InterruptedException {
        try {
            process.stop();
            writer.forgetCertificates();
        } catch (IOException e) {
            log.warn("Could not stop the proxy: {}", e.toString());
        }
    }

    private boolean isRouted(GenerationId id) {
        return Withdrawals.isRouted(id, wanted.get(id.environment()));
    }

    private Duration turn() throws IOException, InterruptedException {
        Map<String, Routing> asked = takeWanted();
        boolean moved = takeUp(asked);
        if (tables.isEmpty() && !process.exists()) {
            return asked.isEmpty() ? ORDERS_LAST : GLANCE;
        }
        OrderWriter.Written orders = order(moved);
        ProxyState state = process.keepRunning(mailbox)
                ? mailbox.state()
                        .filter(said -> said.ordersId().equals(orders.orders().id()))
                        .orElse(null)
                : null;
        if (state != null) {
            process.answered();
        } else if (process.trouble().isEmpty()) {
            return System.nanoTime() - writtenAt < HASTE.toNanos() ? WHILE_UNCONFIRMED : GLANCE;
        }
        var reports = new ProxyReports(
                node.id(),
                ports.hosts().getAdvertise(),
                orders,
                state,
                process.trouble().orElse(""));
        tables.forEach((environment, table) -> reporter.offer(environment, reports.of(environment, table)));
        confirm(asked, reports);
        if (tables.isEmpty()
                && (state == null
                        || state.draining().isEmpty()
                        || System.nanoTime() - writtenAt > PATIENCE.toNanos())) {
            stopProxy();
        }
        return GLANCE;
    }

    /** Returns whether anything has changed. Routes that lack their secrets leave the former ones in force. */
    private boolean takeUp(Map<String, Routing> asked) throws InterruptedException {
        Map<String, Routing> next = new TreeMap<>();
        for (Map.Entry<String, Routing> table : asked.entrySet()) {
            Routing before = tables.get(table.getKey());
            secrets.complete(table.getKey(), table.getValue(), before)
                    .or(() -> Optional.ofNullable(before))
                    .ifPresent(routing -> next.put(table.getKey(), routing));
        }
        List<String> moved = Stream.concat(tables.keySet().stream(), next.keySet().stream())
                .distinct()
                .filter(name -> !Objects.equals(tables.get(name), next.get(name)))
                .toList();
        moved.forEach(environment -> journal.write(environment, next.get(environment)));
        tables = next;
        return !moved.isEmpty();
    }

    private OrderWriter.Written order(boolean moved) throws IOException {
        if (written == null
                || moved
                || !written.orders().listening().host().equals(listenHost())
                || System.nanoTime() - writtenAt > ORDERS_LAST.toNanos()) {
            OrderWriter.Written former = written;
            // So that a write which fails is tried again.
            written = null;
            OrderWriter.Written next = writer.write(tables, listenHost());
            if (former == null || !former.orders().equals(next.orders())) {
                mailbox.put(next.orders());
            }
            written = next;
            writtenAt = System.nanoTime();
        }
        return written;
    }

    private String listenHost() {
        return requireNonNullElse(settings.listenHost(), ports.hosts().getListen());
    }

    private synchronized Map<String, Routing> takeWanted() {
        changed = false;
        return new TreeMap<>(wanted);
    }

    private synchronized void confirm(Map<String, Routing> asked, ProxyReports reports) {
        if (asked.equals(wanted)) {
            confirmed = reports;
            notifyAll();
        }
    }

    private synchronized void awaitChange(Duration longest) throws InterruptedException {
        long deadline = System.nanoTime() + longest.toNanos();
        while (!changed && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }
}
