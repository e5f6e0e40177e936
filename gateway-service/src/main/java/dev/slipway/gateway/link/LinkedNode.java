package dev.slipway.gateway.link;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.wire.AvroBytes;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.tomcat.util.net.IPv6Utils;
import org.jspecify.annotations.Nullable;

/**
 * A node that has proved its key.
 *
 * @param labels those of its invite
 * @param seenFrom its address as seen from here
 * @param foundAddress its address as it sees it, if it advertises that
 */
record LinkedNode(
        String name,
        String pin,
        ECKey key,
        Map<String, String> labels,
        String seenFrom,
        @Nullable String foundAddress,
        Duration keepAlive) {

    private static final Pattern PEER = Pattern.compile("(https://([\\w.-]+|\\[[0-9a-fA-F:.]+]):\\d{1,5})(/.*)?");

    /** A proxy on this machine that does not say whom it forwards. */
    private static final Pattern LOOPBACK = Pattern.compile("127\\..*|[0:]*:1");

    /** More than a worker sends. The orchestrator keeps a heartbeat in memory, once for each partition. */
    private static final int MAX_HEARTBEAT_BYTES = 512 << 10;

    /** Puts what the gateway knows in place of what the node claims. */
    Heartbeat stamp(Heartbeat beat) {
        if (AvroBytes.encode(beat).length > MAX_HEARTBEAT_BYTES) {
            throw new IllegalArgumentException("expected a heartbeat of at most " + MAX_HEARTBEAT_BYTES + " bytes");
        }
        Map<String, String> all = new HashMap<>(beat.getLabels());
        all.putAll(labels);
        beat.setLabels(all);
        Matcher peer = PEER.matcher(requireNonNullElse(beat.getPeerUrl(), ""));
        beat.setPeerUrl(peer.matches() ? peer.group(1) + "/" + pin : null);
        Whereabouts whereabouts = beat.getWhereabouts();
        if (whereabouts != null) {
            boolean tells = !LOOPBACK.matcher(seenFrom).matches();
            whereabouts.setSite(tells ? seenFrom : null);
            whereabouts.setBehindNat(tells && foundAddress != null && !isSame(foundAddress, seenFrom));
        }
        return beat;
    }

    /** Java and nginx write IPv6 differently. */
    private static boolean isSame(String one, String other) {
        return canonical(one).equals(canonical(other));
    }

    private static String canonical(String address) {
        return IPv6Utils.canonize(address.replaceFirst("%.*", ""));
    }
}
