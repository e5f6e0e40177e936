package dev.slipway.node.heartbeat;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.control.Publisher;
import dev.slipway.node.driver.Drivers;
import dev.slipway.node.journal.Journal;
import dev.slipway.node.machine.Capacity;
import dev.slipway.node.machine.OwnAddress;
import dev.slipway.node.machine.Secrets;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.node.volume.VolumeMeter;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.node.SignalKind;
import dev.slipway.schemas.node.VolumeReport;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.topic.Topics;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Sends a heartbeat at every interval, and sooner when it would say something new. */
@Component
public final class Heartbeats {

    private static final Logger log = LoggerFactory.getLogger(Heartbeats.class);
    private static final Duration GLANCE = Duration.ofMillis(250);

    private final NodeSettings settings;
    private final Journal journal;
    private final Drivers drivers;
    private final Capacity capacity;
    private final Transfers transfers;
    private final VolumeMeter volumes;
    private final Publisher publisher;
    private final OwnAddress address;
    private final Secrets secrets;
    private final String machine = OwnAddress.machine();

    Heartbeats(
            NodeSettings settings,
            Journal journal,
            Drivers drivers,
            Capacity capacity,
            Transfers transfers,
            VolumeMeter volumes,
            Publisher publisher,
            OwnAddress address,
            Secrets secrets) {
        this.address = address;
        this.secrets = secrets;
        this.settings = settings;
        this.journal = journal;
        this.drivers = drivers;
        this.capacity = capacity;
        this.transfers = transfers;
        this.volumes = volumes;
        this.publisher = publisher;
    }

    /** Beats until the thread is interrupted. Each waits for its acknowledgement, so none pile up in an outage. */
    public void beat() throws InterruptedException {
        Heartbeat last = null;
        long due = 0;
        boolean failing = false;
        while (true) {
            Heartbeat next = describe();
            List<VolumeReport> reports = volumes.unsent();
            if (!next.equals(last) || !reports.isEmpty() || System.nanoTime() - due >= 0) {
                try {
                    Heartbeat beat =
                            Heartbeat.newBuilder(next).setVolumes(reports).build();
                    var signal = new NodeSignal(SignalKind.HEARTBEAT, settings.id(), beat, null, false, null, false);
                    publisher.send(Topics.HEARTBEATS, settings.id(), signal).get();
                    volumes.sent(reports);
                    last = next;
                    due = System.nanoTime() + settings.heartbeatInterval().toNanos();
                    failing = false;
                } catch (ExecutionException e) {
                    if (!failing) {
                        log.warn("Heartbeats do not get through: {}", e.getMessage());
                    }
                    failing = true;
                }
            }
            Thread.sleep(
                    Math.min(GLANCE.toMillis(), settings.heartbeatInterval().toMillis()));
        }
    }

    private Heartbeat describe() {
        return Heartbeat.newBuilder()
                .setWorkerId(journal.workerId())
                .setIncarnation(journal.incarnation())
                .setLabels(settings.labels())
                .setTypes(drivers.types())
                .setUnavailableTypes(drivers.unavailableTypes())
                .setCapacity(capacity.total())
                .setAllocated(capacity.allocated())
                .setPeerUrl(transfers.peerUrl())
                .setCached(transfers.cached())
                .setWhereabouts(new Whereabouts(address.host(), machine, null, false))
                .setSecretFiles(secrets.files())
                .build();
    }
}
