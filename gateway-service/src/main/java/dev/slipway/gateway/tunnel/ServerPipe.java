package dev.slipway.gateway.tunnel;

import dev.slipway.trust.tunnel.Inbox;
import dev.slipway.trust.tunnel.Pipe;
import jakarta.websocket.CloseReason;
import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.MessageHandler;
import jakarta.websocket.SendResult;
import jakarta.websocket.Session;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.tomcat.websocket.WsSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A leg of a tunnel that ends here.  */
final class ServerPipe extends Endpoint implements Pipe {
    private static final Logger log = LoggerFactory.getLogger(ServerPipe.class);
    private static final long OPEN_WITHIN_SECONDS = 10;

    private final Inbox inbox = new Inbox();
    private final CompletableFuture<WsSession> opened =
            new CompletableFuture<WsSession>().orTimeout(OPEN_WITHIN_SECONDS, TimeUnit.SECONDS);

    @Override
    public void onOpen(Session session, EndpointConfig config) {
        var own = (WsSession) session;
        own.setMaxBinaryMessageBufferSize(MAX_MESSAGE_BYTES);
        own.getAsyncRemote().setSendTimeout(0);
        own.addMessageHandler(byte[].class, (MessageHandler.Whole<byte[]>) message -> {
            own.suspend();
            inbox.add(message);
        });
        opened.complete(own);
    }

    @Override
    public void onClose(Session session, CloseReason reason) {
        inbox.end();
    }

    @Override
    public void onError(Session session, Throwable failure) {
        inbox.end();
    }

    @Override
    public byte[] read() throws IOException {
        WsSession session = session();
        byte[] message = inbox.take();
        session.resume();
        return message;
    }

    @Override
    public synchronized void write(byte[] message) throws IOException {
        var written = new CompletableFuture<SendResult>();
        try {
            session().getAsyncRemote().sendBinary(ByteBuffer.wrap(message), result -> {
                if (result.isOK()) {
                    written.complete(result);
                } else {
                    written.completeExceptionally(result.getException());
                }
            });
        } catch (IllegalStateException closed) {
            written.completeExceptionally(closed);
        }
        inbox.await(written);
    }

    @Override
    public void close() {
        inbox.end();
        var unused = opened.thenAccept(session -> {
            try {
                session.close(new CloseReason(CloseReason.CloseCodes.GOING_AWAY, ""));
            } catch (IOException | IllegalStateException e) {
                log.debug("A tunnel did not close in order", e);
            }
        });
    }

    private WsSession session() throws IOException {
        try {
            return opened.join();
        } catch (CompletionException e) {
            throw new IOException("the connection was never opened", e);
        }
    }
}
