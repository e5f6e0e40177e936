package dev.slipway.gateway.link;

import dev.slipway.telemetry.Meters;
import io.micrometer.core.instrument.Gauge;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** All the links of this gateway. It also tells the orchestrator that nodes could be heard, for as long as they could. */
@Component
final class Switchboard implements SmartLifecycle {

    private static final Logger log = LoggerFactory.getLogger(Switchboard.class);
    private static final int THREADS = 8;
    private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);
    private static final Duration LISTENING_INTERVAL = Duration.ofSeconds(2);

    private final Greeter greeter;
    private final Conversation.Services services;
    private final Set<Link> open = ConcurrentHashMap.newKeySet();
    private final Map<String, Link> byNode = new ConcurrentHashMap<>();

    /** Its queue holds a few tasks for each link. Once it has been shut down it drops them, with the links. */
    private final ScheduledThreadPoolExecutor threads = new ScheduledThreadPoolExecutor(
            THREADS, new CustomizableThreadFactory("gateway-link-"), new ThreadPoolExecutor.DiscardPolicy());

    private final Crowd crowd = new Crowd(System::nanoTime);

    private volatile boolean running;

    Switchboard(Greeter greeter, Conversation.Services services, Meters meters) {
        this.greeter = greeter;
        this.services = services;
        var registered = new AtomicBoolean();
        meters.beforeEachScrape(() -> {
            if (registered.compareAndSet(false, true)) {
                Gauge.builder("slipway.links", byNode::size)
                        .description("Nodes that are linked to this gateway")
                        .register(meters.registry());
            }
        });
    }

    Greeter greeter() {
        return greeter;
    }

    Executor threads() {
        return threads;
    }

    void opened(Link link) {
        open.add(link);
    }

    /** Of two links of one node, the newer wins. */
    Conversation connect(Link link, Greeter.Admitted admitted, Outbox outbox) {
        crowd.add(admitted.node().name());
        Link older = byNode.put(admitted.node().name(), link);
        if (older != null) {
            older.close();
        }
        var conversation = new Conversation(services, admitted, outbox);
        conversation.begin();
        return conversation;
    }

    void closed(Link link) {
        open.remove(link);
        byNode.values().remove(link);
    }

    @Override
    public void start() {
        running = true;
        every(LOOK_INTERVAL, () -> open.forEach(Link::look));
        every(LISTENING_INTERVAL, this::sayListening);
    }

    @Override
    public void stop() {
        running = false;
        open.forEach(Link::close);
        threads.shutdown();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    private void sayListening() {
        if (!crowd.isArriving()
                && services.keys().exist()
                && services.assignments().isConnected()) {
            var unused = services.relay().listening();
        }
    }

    private void every(Duration interval, Runnable task) {
        Runnable lasting = () -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                log.warn("Could not look after the links: {}", e.toString());
            }
        };
        var unused = threads.scheduleWithFixedDelay(lasting, 0, interval.toMillis(), TimeUnit.MILLISECONDS);
    }
}
