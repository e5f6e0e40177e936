package dev.slipway.gateway.tunnel;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.expose.ServerCertificate;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.keys.InstallationKey;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.schemas.request.Request;
import dev.slipway.trust.PinnedTrust;
import dev.slipway.trust.tunnel.Frame;
import dev.slipway.trust.tunnel.Pipe;
import dev.slipway.trust.tunnel.Tunnel;
import dev.slipway.trust.tunnel.WebSockets;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Brings a client and a node together. The node hears of the call through its assignment and dials in, so it needs no open
 * port. If it reaches another gateway than the client has, that one passes it on.
 */
@Component
final class Exchange {
    /** Less than the silence after which a client gives up. */
    private static final Duration ANSWER_WITHIN = Pipe.LONGEST_SILENCE.minusSeconds(15);

    private static final long LAST_WORD_MILLIS = 1_000;

    /** @param request a CALL that lacks its ticket and its message */
    record Call(Caller caller, Submission submission, Request.Builder request, Ticket ticket, Set<Frame.Kind> kinds) {}

    private final Map<String, CompletableFuture<Pipe>> waiting = new ConcurrentHashMap<>();
    private final Requests requests;
    private final InstallationKey key;
    private final SingletonSupplier<WebSockets> toPeers;

    Exchange(Requests requests, InstallationKey key, ServerCertificate certificate) {
        this.requests = requests;
        this.key = key;
        toPeers = SingletonSupplier.of(() -> new WebSockets(
                certificate.pin().map(pin -> PinnedTrust.of(pin).context(null)).orElse(null), null, null));
    }

    /** Returns once the tunnel has ended. */
    void serve(Call call, Pipe client) throws IOException, InterruptedException {
        byte[] first = client.read();
        long deadline = System.nanoTime() + ANSWER_WITHIN.toNanos();
        var splice = new Splice(client);
        var answer = new CompletableFuture<Pipe>();
        waiting.put(call.ticket().id(), answer);
        try {
            ring(call, Frame.decode(first));
            Pipe node = splice.await(answer, deadline - System.nanoTime())
                    .orElseThrow(() -> new IOException("the client has left"));
            call.caller().require(Permission.DEPLOY);
            node.write(first);
            if (splice.joinUntilForbidden(node, call.caller().valid())) {
                node.close();
                fail(client, "the token has expired or been revoked");
            }
        } catch (TimeoutException e) {
            fail(
                    client,
                    "node " + call.ticket().node() + " has not answered within " + ANSWER_WITHIN.toSeconds() + " s");
        } catch (ApiException | ExecutionException e) {
            fail(client, String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()));
        } finally {
            waiting.remove(call.ticket().id());
            answer.cancel(false);
            var unused = answer.thenAccept(Pipe::close);
        }
    }

    boolean isWaitingFor(Ticket ticket) {
        return waiting.containsKey(ticket.id());
    }

    /** A ticket works once. */
    void answer(Ticket ticket, Pipe node) {
        CompletableFuture<Pipe> answer = waiting.remove(ticket.id());
        if (answer == null || !answer.complete(node)) {
            node.close();
        }
    }

    /** To the gateway at which the client waits, in the node's name. */
    Pipe passOn(Ticket ticket, String path, String authorization) throws InterruptedException {
        try {
            return toPeers.obtain().open(ticket.gateway() + path + "?passedOn=true", authorization);
        } catch (IOException e) {
            throw new ApiException(
                    HttpStatus.BAD_GATEWAY,
                    "The gateway at %s does not take the call: %s. See its setting peer-url."
                            .formatted(ticket.gateway(), e.getMessage()));
        }
    }

    private void ring(Call call, Frame first) throws ExecutionException, InterruptedException {
        if (!call.kinds().contains(first.kind())) {
            throw new ApiException(HttpStatus.BAD_REQUEST, "expected a first frame of the kinds " + call.kinds());
        }
        // Arguments often hold passwords, so the audit trail gets only the program.
        String purpose = first.kind() == Frame.Kind.FORWARD
                ? "forward " + first.text()
                : "exec " + first.command().stream().findFirst().orElse("");
        requests.ask(
                        call.submission(),
                        () -> call.request()
                                .setTicket(call.ticket().sign(key))
                                .setMessage(StringUtils.truncate(purpose, 200)))
                .get();
    }

    /** A client that has stopped reading goes without. */
    private static void fail(Pipe client, String fault) throws InterruptedException {
        Tunnel.inBackground(() -> client.write(Frame.of(Frame.Kind.FAULT, fault).encode()))
                .join(LAST_WORD_MILLIS);
    }
}
