package dev.slipway.gateway.body;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Quota;
import dev.slipway.gateway.disk.DiskReserve;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Limit;
import dev.slipway.gateway.settings.GatewaySettings;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.file.Path;
import org.springframework.stereotype.Component;

/** Bounds how many bodies are being buffered, and so the memory and the disk that they take. */
@Component
public final class BodyBuffers {

    /** A body on its way takes up to a fifth of this, with the web server's buffers. */
    private static final long HEAP_PER_BODY = 1 << 20;

    private static final int MOST_BY_DEFAULT = 2000;
    /** The most that GitHub and GitLab send. */
    private static final int LARGEST_DELIVERY = 25 << 20;

    private final int planBytes;
    private final Path folder;
    private final DiskReserve disk;
    private final Quota ofCallers;
    private final Quota ofStrangers;

    BodyBuffers(GatewaySettings settings) {
        GatewaySettings.Limits limits = settings.limits();
        planBytes = Math.toIntExact(limits.planSize().toBytes());
        folder = settings.dataDir();
        // Plans are still taken when uploads have used all that they may.
        disk = new DiskReserve(folder, settings.keepFree().toBytes() / 2);
        int inAll = requireNonNullElse(limits.bodies(), affordable());
        int perToken = requireNonNullElse(limits.bodiesPerToken(), Math.max(1, inAll / 2));
        ofCallers = quota(inAll, perToken);
        ofStrangers = quota(Math.max(1, inAll / 4), Math.max(1, perToken / 4));
    }

    static int affordable() {
        return (int) Math.min(MOST_BY_DEFAULT, Runtime.getRuntime().maxMemory() / HEAP_PER_BODY);
    }

    public BodySink forPlan(Caller caller, HttpServletRequest request) {
        return open(planBytes, ofCallers, caller, request);
    }

    /** One that has yet to prove who sent it takes no place from those who have. */
    public BodySink forDelivery(Caller caller, boolean proven, HttpServletRequest request) {
        return open(Math.max(planBytes, LARGEST_DELIVERY), proven ? ofCallers : ofStrangers, caller, request);
    }

    BodySink forSmall(Caller caller, HttpServletRequest request) {
        return open(Bodies.SMALL, ofCallers, caller, request);
    }

    private BodySink open(int maxBytes, Quota quota, Caller caller, HttpServletRequest request) {
        if (request.getContentLengthLong() > maxBytes) {
            throw ApiException.tooLarge("body", maxBytes);
        }
        long declared = request.getContentLengthLong();
        return new BufferedBody(declared < 0 ? maxBytes : (int) declared, quota.take(caller), folder, disk);
    }

    private static Quota quota(int inAll, int perToken) {
        return new Quota(
                "bodies on their way",
                new Quota.Bound(Limit.BODIES, inAll),
                new Quota.Bound(Limit.BODIES_PER_TOKEN, perToken));
    }
}
