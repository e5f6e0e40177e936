package dev.slipway.node.link;

import static java.util.Objects.requireNonNull;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.control.AssignmentListener;
import dev.slipway.node.control.ControlPlane;
import dev.slipway.node.journal.OwnKeys;
import dev.slipway.node.machine.OwnAddress;
import dev.slipway.schemas.journal.LinkEntry;
import dev.slipway.schemas.link.Down;
import dev.slipway.schemas.link.FrameSchema;
import dev.slipway.schemas.link.PeerRights;
import dev.slipway.schemas.link.Up;
import dev.slipway.schemas.link.UpKind;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.node.Usage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.wire.AvroBytes;
import dev.slipway.schemas.wire.UnreadableRecordException;
import dev.slipway.trust.Pin;
import dev.slipway.trust.tunnel.Pipe;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.apache.avro.specific.SpecificRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.context.ApplicationEventPublisher;

/** Keeps a link open for as long as the worker runs. Whatever happens to it, workloads are left as they are. */
final class LinkPlane implements ControlPlane {

    private static final Logger log = LoggerFactory.getLogger(LinkPlane.class);

    /** A gateway says something within seconds of any byte that it gets. */
    private static final Duration LONGEST_UNANSWERED = Duration.ofSeconds(10);

    private static final Duration USAGE_INTERVAL = Duration.ofSeconds(5);

    /** A gateway asks again sooner, for as long as someone looks. */
    private static final Duration USAGE_WANTED_FOR = Duration.ofSeconds(30);

    private static final Duration GLANCE = Duration.ofMillis(500);
    private static final byte[] KEEP_ALIVE =
            AvroBytes.encode(Up.newBuilder().setKind(UpKind.KEEP_ALIVE).build());

    private final LinkEntry entry;
    private final LinkFiles files;
    private final OwnKeys keys;
    private final OwnAddress address;
    private final Duration keepAlive;
    private final ApplicationEventPublisher events;
    private final Dialer dialer;
    private final Exchange exchange = new Exchange();
    private final BackOff backOff = new BackOff();
    private final Semaphore usageAsked = new Semaphore(0);
    private volatile long usageWantedUntil = System.nanoTime();
    private volatile String bearer = "";
    private String lastNews = "";

    LinkPlane(
            LinkEntry entry, NodeSettings settings, OwnKeys keys, OwnAddress address, ApplicationEventPublisher events)
            throws IOException {
        this.entry = entry;
        this.files = new LinkFiles(settings.dataFolder());
        this.keys = keys;
        this.address = address;
        this.keepAlive = settings.heartbeatInterval();
        this.events = events;
        dialer = new Dialer(entry.getUrl(), new Pin(entry.getPin()), System.getenv());
    }

    @Override
    public void follow(AssignmentListener listener) throws InterruptedException {
        var assignments = new AssignmentSet(entry.getNode(), files, listener, System::nanoTime);
        while (true) {
            try (Dialer.Greeted gateway = dialer.call()) {
                converse(gateway, assignments);
            } catch (IOException | UnreadableRecordException | IllegalArgumentException e) {
                tell("Waiting for %s: %s. Workloads keep running.".formatted(entry.getUrl(), e.getMessage()));
            } catch (LinkRefusedException e) {
                if (e.isRevoked()) {
                    AvailabilityChangeEvent.publish(events, e, LivenessState.BROKEN);
                } else {
                    tell(e.getMessage() + " Workloads keep running.");
                }
            } finally {
                exchange.close("the link has ended");
            }
            backOff.pause();
        }
    }

    @Override
    public OptionalLong lag() {
        return OptionalLong.empty();
    }

    @Override
    public <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, String key, T value)
            throws InterruptedException {
        exchange.awaitOpen();
        if (value instanceof NodeSignal signal) {
            return exchange.beat(requireNonNull(signal.getHeartbeat()));
        } else if (value instanceof Usage usage) {
            return exchange.tell(Up.newBuilder().setKind(UpKind.USAGE).setUsage(usage));
        }
        return exchange.tell(
                value instanceof StageEvent event
                        ? Up.newBuilder().setKind(UpKind.STAGE_EVENT).setEvent(event)
                        : Up.newBuilder().setKind(UpKind.LOGS).setLogs((LogBatch) value));
    }

    @Override
    public Pipe openTunnel(String ticket) throws IOException, InterruptedException {
        return dialer.openTunnel(ticket, bearer);
    }

    @Override
    public Duration awaitUsageWanted() throws InterruptedException {
        usageAsked.drainPermits();
        if (System.nanoTime() - usageWantedUntil >= 0) {
            usageAsked.acquire();
        }
        return USAGE_INTERVAL;
    }

    /** Empty until the first link. */
    String bearer() {
        return bearer;
    }

    CompletableFuture<PeerRights> rightsOf(Pin peer, String sha256) {
        return exchange.ask(Up.newBuilder()
                        .setKind(UpKind.PEER_QUESTION)
                        .setPeer(peer.hex())
                        .setSha256(sha256))
                .thenApply(receipt -> requireNonNull(receipt.getRights()));
    }

    /** Ends only by throwing. */
    private void converse(Dialer.Greeted gateway, AssignmentSet assignments)
            throws IOException, LinkRefusedException, InterruptedException {
        String found = dialer.ownAddress();
        var node = new Dialer.Introduction(
                keys.current(), null, entry.getNode(), true, address.isFound() ? found : null, keepAlive);
        bearer = dialer.introduce(gateway, node).bearer();
        address.movedTo(found);
        assignments.newLink(gateway.greeting().cluster(), found);
        Function<byte[], Down> reader =
                FrameSchema.DOWN.readerOf(gateway.greeting().writes(), null);
        LinkSocket line = gateway.line();
        while (line.unanswered().compareTo(LONGEST_UNANSWERED) < 0) {
            Duration untilKeepAlive = keepAlive.minus(line.sinceLastSend());
            if (untilKeepAlive.isNegative()) {
                line.send(KEEP_ALIVE);
            }
            Optional<byte[]> frame =
                    line.take(byte[].class, untilKeepAlive.compareTo(GLANCE) < 0 ? untilKeepAlive : GLANCE);
            if (frame.isPresent()) {
                take(reader.apply(frame.get()), line, assignments);
            }
        }
        throw new IOException("no answer");
    }

    private void take(Down frame, LinkSocket line, AssignmentSet assignments) throws IOException {
        switch (frame.getKind()) {
            case RECEIPT -> exchange.settle(frame);
            case SET_BEGINS -> assignments.begin();
            case ASSIGNMENT, UNREADABLE -> assignments.take(frame);
            case SET_ENDS -> {
                assignments.end(frame.getOffset());
                exchange.open(line);
            }
            case REGISTERED -> {
                backOff.reset();
                tell("Node %s is online at %s, with the address %s"
                        .formatted(entry.getNode(), entry.getUrl(), address.host()));
            }
            case USAGE_WANTED -> {
                usageWantedUntil = System.nanoTime() + USAGE_WANTED_FOR.toNanos();
                usageAsked.release();
            }
            case KEEP_ALIVE, UNKNOWN -> {}
        }
    }

    private void tell(String news) {
        if (!news.equals(lastNews)) {
            lastNews = news;
            log.info("{}", news);
            events.publishEvent(new LinkNews(news.replaceAll("\\p{C}", " ")));
        }
    }
}
