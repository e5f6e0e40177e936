package dev.slipway.node.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.node.journal.Journal;
import dev.slipway.node.journal.OwnKeys;
import dev.slipway.schemas.journal.LinkCursor;
import dev.slipway.schemas.journal.LinkEntry;
import dev.slipway.schemas.link.Handshake;
import dev.slipway.schemas.link.InviteToken;
import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges an invite for a key of the node's own, before the worker starts. The key is on disk before the gateway hears
 * of it, so a join that was cut off can be repeated with the same invite.
 */
public final class Joiner {

    private final LinkFiles files;
    private final OwnKeys keys;
    private final Map<String, String> environment;
    private final Consumer<String> notices;

    /** @param notices hears why it is waiting, once for each reason */
    public Joiner(Path dataFolder, Map<String, String> environment, Consumer<String> notices) {
        AvroBytes.trustGeneratedClasses();
        this.files = new LinkFiles(dataFolder);
        this.keys = new OwnKeys(dataFolder);
        this.environment = environment;
        this.notices = notices;
    }

    /**
     * Waits for as long as the gateway is away. A folder that has joined with this invite, or is given none, only takes
     * the URL and asks nobody, so the same command also works at a boot without a network.
     *
     * @param name null to leave it to the invite, and then to the host's name
     */
    public LinkEntry join(String url, @Nullable InviteToken invite, @Nullable String name)
            throws IOException, LinkRefusedException, InterruptedException {
        Optional<LinkEntry> before = files.entry();
        if (before.isPresent() && (invite == null || before.get().getInvite().equals(digestOf(invite)))) {
            LinkEntry moved = LinkEntry.newBuilder(before.get()).setUrl(url).build();
            if (!moved.equals(before.get())) {
                files.save(moved);
            }
            return moved;
        }
        if (invite == null) {
            throw new LinkRefusedException("A new node needs --invite, which `slipway nodes invite` prints.", false);
        }
        if (before.isPresent() && !before.get().getPin().equals(invite.pin().hex())) {
            throw ofAnotherCluster();
        }
        var dialer = new Dialer(url, invite.pin(), environment);
        var backOff = new BackOff();
        for (String told = ""; ; backOff.pause()) {
            try {
                return enrol(dialer, url, invite, name, before.isPresent());
            } catch (UnreachedException e) {
                String reason = String.valueOf(e.getMessage());
                if (!told.equals(reason)) {
                    notices.accept("Waiting for " + url + ": " + reason + ".");
                }
                told = reason;
            }
        }
    }

    private LinkEntry enrol(Dialer dialer, String url, InviteToken invite, @Nullable String name, boolean known)
            throws IOException, UnreachedException, LinkRefusedException, InterruptedException {
        ClusterFolder cluster = ClusterFolder.open(files.dataFolder(), List.of());
        Optional<String> former = Journal.nodeWithWorkloadsIn(files.dataFolder());
        var node = new Dialer.Introduction(
                keys.current(),
                invite.secret(),
                Optional.ofNullable(name).or(() -> former).orElse(hostName()),
                name != null || former.isPresent(),
                null,
                LinkConfiguration.HEARTBEAT_INTERVAL);
        Handshake.Greeting greeting;
        Handshake.Welcome welcome;
        String address;
        try (Dialer.Greeted gateway = dialer.call()) {
            greeting = gateway.greeting();
            if (!known && !cluster.clusterId().orElse(greeting.cluster()).equals(greeting.cluster())) {
                throw ofAnotherCluster();
            }
            address = dialer.ownAddress();
            welcome = dialer.introduce(gateway, node);
        } catch (IOException e) {
            throw new UnreachedException(e);
        } catch (LinkRefusedException e) {
            if (!e.isRevoked()) {
                throw e;
            }
            keys.renew();
            return enrol(dialer, url, invite, name, known);
        }
        cluster.join(ClusterFolder.knownBy(greeting.cluster(), greeting.partitions()));
        files.save(new LinkCursor(greeting.cluster(), 0L, address));
        var entry = new LinkEntry(
                url,
                invite.pin().hex(),
                welcome.node(),
                digestOf(invite),
                requireNonNull(welcome.certificate()),
                welcome.allowProcesses());
        files.save(entry);
        return entry;
    }

    private LinkRefusedException ofAnotherCluster() {
        return new LinkRefusedException(
                "%1$s belongs to another cluster. To move it, which stops its workloads and keeps their volumes, run `slipway leave-cluster %1$s`."
                        .formatted(files.dataFolder()),
                false);
    }

    private static String digestOf(InviteToken invite) {
        return UUID.nameUUIDFromBytes(invite.text().getBytes(UTF_8)).toString();
    }

    private static String hostName() throws IOException {
        return Files.readAllLines(Path.of("/proc/sys/kernel/hostname"))
                .get(0)
                .replaceFirst("\\..*", "")
                .toLowerCase(Locale.ROOT);
    }

    /** The network's fault, where a plain {@link IOException} is the disk's. */
    private static final class UnreachedException extends Exception {

        private static final long serialVersionUID = 1;

        UnreachedException(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }
}
