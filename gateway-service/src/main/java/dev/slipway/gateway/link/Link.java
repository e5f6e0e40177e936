package dev.slipway.gateway.link;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.join.RefusedException;
import dev.slipway.schemas.link.Handshake;
import jakarta.websocket.CloseReason;
import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.MessageHandler;
import jakarta.websocket.Session;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One WebSocket, from its handshake to its end. The web server calls it on one thread at a time. */
final class Link extends Endpoint {

    private static final Logger log = LoggerFactory.getLogger(Link.class);

    /** A frame is heard in pieces of this size, so that one which takes minutes is no silence. */
    private static final int PIECE_BYTES = 2 << 10;

    private final Switchboard switchboard;
    private final Greeter.Call call;
    private final long openedAt = System.nanoTime();
    private final StringBuilder hello = new StringBuilder();
    private volatile @Nullable Outbox outbox;
    private volatile @Nullable Conversation conversation;
    private volatile boolean closed;
    private boolean answered;

    Link(Switchboard switchboard, Greeter.Call call) {
        this.switchboard = switchboard;
        this.call = call;
    }

    @Override
    public void onOpen(Session session, EndpointConfig config) {
        var opened = new Outbox(session, switchboard.threads());
        outbox = opened;
        session.setMaxBinaryMessageBufferSize(PIECE_BYTES);
        session.setMaxTextMessageBufferSize(PIECE_BYTES);
        session.addMessageHandler(String.class, (MessageHandler.Partial<String>) this::readHello);
        session.addMessageHandler(ByteBuffer.class, (MessageHandler.Partial<ByteBuffer>) this::readFrame);
        switchboard.opened(this);
        answer(() -> opened.send(new Handshake.Answer(switchboard.greeter().greet(call), null, null)));
    }

    @Override
    public void onClose(Session session, CloseReason reason) {
        closed = true;
        end();
    }

    private void end() {
        switchboard.closed(this);
        Conversation ended = conversation;
        if (ended != null) {
            ended.end();
        }
    }

    @Override
    public void onError(Session session, Throwable failure) {
        log.debug("A link from {} has failed", call.from(), failure);
        close();
    }

    /** Called every second, on another thread. */
    void look() {
        Conversation running = conversation;
        if (running == null ? System.nanoTime() - openedAt > Handshake.TIME_LIMIT.toNanos() : !running.look()) {
            close();
        }
    }

    void close() {
        requireNonNull(outbox).close();
    }

    private void readHello(String piece, boolean last) {
        if (answered || hello.length() + piece.length() > Handshake.MAX_MESSAGE_CHARACTERS) {
            close();
            return;
        }
        hello.append(piece);
        if (last) {
            answered = true;
            answer(this::welcome);
        }
    }

    private void welcome() throws RefusedException {
        Greeter.Admitted admitted = switchboard.greeter().admit(call, hello.toString());
        hello.setLength(0);
        hello.trimToSize();
        requireNonNull(outbox).send(new Handshake.Answer(null, admitted.welcome(), null));
        conversation = switchboard.connect(this, admitted, outbox);
        // Another thread may have closed it meanwhile.
        if (closed) {
            end();
        }
    }

    private void readFrame(ByteBuffer piece, boolean last) {
        Conversation running = conversation;
        if (running == null) {
            close();
        } else if (!closed) {
            running.hear(piece, last);
        }
    }

    private void answer(Step step) {
        try {
            step.take();
        } catch (RefusedException e) {
            refuse(e);
        } catch (ApiException e) {
            refuse(RefusedException.notReady(String.valueOf(e.getMessage())));
        } catch (IllegalArgumentException e) {
            refuse(RefusedException.denied("The gateway " + e.getMessage() + "."));
        }
    }

    private void refuse(RefusedException refusal) {
        answered = true;
        log.debug("Refused a link from {}: {}", call.from(), refusal.getMessage());
        requireNonNull(outbox).send(new Handshake.Answer(null, null, refusal.refusal()));
        outbox.thenClose();
    }

    private interface Step {
        void take() throws RefusedException;
    }
}
