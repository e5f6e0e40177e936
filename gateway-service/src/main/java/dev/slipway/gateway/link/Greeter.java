package dev.slipway.gateway.link;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.gateway.access.NodeBearers;
import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.join.Enrolment;
import dev.slipway.gateway.join.RefusedException;
import dev.slipway.gateway.keys.Certificates;
import dev.slipway.gateway.keys.InstallationKey;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.access.Invite;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.link.FrameSchema;
import dev.slipway.schemas.link.Handshake;
import dev.slipway.schemas.link.Handshake.Greeting;
import dev.slipway.schemas.link.Handshake.Hello;
import dev.slipway.schemas.link.Handshake.Welcome;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.link.Up;
import dev.slipway.schemas.topic.TopicSettings;
import dev.slipway.schemas.topic.TopicSetup;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** The gateway's half of the handshake. */
@Component
final class Greeter {

    private static final Duration SHORTEST_KEEP_ALIVE = Duration.ofMillis(100);
    private static final Duration LONGEST_KEEP_ALIVE = Duration.ofMinutes(10);

    /**
     * What a node has said by opening the link.
     *
     * @param from its address as seen from here
     */
    record Call(String protocol, String nonce, String reads, String from, String challenge) {

        static Call of(HttpServletRequest request) {
            // It is believed, since it tells only of the node itself.
            String forwarded = requireNonNullElse(request.getHeader("X-Forwarded-For"), request.getRemoteAddr());
            return new Call(
                    requireNonNullElse(request.getParameter("protocol"), ""),
                    requireNonNullElse(request.getParameter("nonce"), ""),
                    requireNonNullElse(request.getParameter("reads"), ""),
                    forwarded.substring(forwarded.lastIndexOf(',') + 1).strip(),
                    Handshake.newNonce());
        }
    }

    record Admitted(LinkedNode node, Function<byte[], Up> reader, Welcome welcome) {}

    private final InstallationKey installation;
    private final Enrolment enrolment;
    private final NodeBearers bearers;
    private final ViewCopy views;
    private final TopicSetup topics;
    private final int partitions;
    private final Clock clock;

    Greeter(
            InstallationKey installation,
            Enrolment enrolment,
            NodeBearers bearers,
            ViewCopy views,
            TopicSetup topics,
            TopicSettings settings,
            Clock clock) {
        this.installation = installation;
        this.enrolment = enrolment;
        this.bearers = bearers;
        this.views = views;
        this.topics = topics;
        this.partitions = settings.assignments().partitions();
        this.clock = clock;
    }

    /** Returns the signed greeting. */
    String greet(Call call) throws RefusedException {
        if (!call.protocol().matches("[1-9]\\d{0,8}")) {
            throw RefusedException.denied("Expected a worker of Slipway, which names its protocol.");
        }
        if (Integer.parseInt(call.protocol()) > Handshake.PROTOCOL) {
            throw RefusedException.denied(
                    "The worker speaks protocol %s and the gateway only %d. Upgrade the gateways first, or run the release that they serve."
                            .formatted(call.protocol(), Handshake.PROTOCOL));
        }
        String cluster = topics.clusterId().filter(id -> views.hasCaughtUp()).orElseThrow(Greeter::behind);
        return installation.sign(Handshake.write(new Greeting(
                call.nonce(),
                call.challenge(),
                cluster,
                partitions,
                FrameSchema.UP.fingerprint(),
                FrameSchema.DOWN.textFor(call.reads()))));
    }

    /** May wait for Kafka for a few seconds. */
    Admitted admit(Call call, String signedHello) throws RefusedException {
        Keys.Signed signed = Keys.verify(signedHello);
        Hello hello = Handshake.read(signed.text(), Hello.class);
        Duration keepAlive = Duration.ofMillis(hello.keepAliveMillis());
        if (!call.challenge().equals(hello.challenge())) {
            throw RefusedException.denied("The node has not answered this connection's challenge.");
        }
        if (keepAlive.compareTo(SHORTEST_KEEP_ALIVE) < 0 || keepAlive.compareTo(LONGEST_KEEP_ALIVE) > 0) {
            throw RefusedException.denied("A linked node's heartbeat-interval must be from 100ms to 10m.");
        }
        if (views.catchUp() != Freshness.CURRENT) {
            throw behind();
        }
        ECKey key = signed.signer();
        Token stored = enrolment.admit(key, hello);
        Invite invite = requireNonNull(stored.getNodeKey()).getInvite();
        return new Admitted(
                new LinkedNode(
                        stored.getSubject(),
                        stored.getId(),
                        key,
                        invite.getLabels(),
                        call.from(),
                        hello.address(),
                        keepAlive),
                FrameSchema.UP.readerOf(hello.writes(), stored.getSubject()),
                new Welcome(
                        stored.getSubject(),
                        bearers.of(stored.getId()),
                        invite.getAllowProcesses(),
                        hello.invite() == null
                                ? null
                                : Certificates.forNode(Keys.pairOf(key).getPublic(), clock.instant())));
    }

    private static RefusedException behind() {
        return RefusedException.notReady("The gateway has not caught up with Kafka.");
    }
}
