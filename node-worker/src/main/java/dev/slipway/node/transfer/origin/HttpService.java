package dev.slipway.node.transfer.origin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.node.clock.AwakeClock;
import dev.slipway.schemas.status.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongConsumer;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Small requests to paths below one origin's URL, over its connections. An interrupt ends one at once, and so does
 * silence. A status that may pass is thrown as a fault, and any other is the caller's to judge. Thread-safe.
 */
public final class HttpService implements AutoCloseable {

    private static final int MAX_ANSWER_BYTES = 8 << 20;
    private static final long LOOK_MILLIS = 200;

    /** A blocked socket does not feel an interrupt, so each caller has one of these wait for it. */
    private static final ExecutorService WAITERS = Executors.newCachedThreadPool(task -> {
        var thread = new Thread(task, "http-service");
        thread.setDaemon(true);
        return thread;
    });

    private final HttpOrigin origin;
    private final Duration silence;

    public HttpService(HttpOrigin origin, Duration silence) {
        this.origin = origin;
        this.silence = silence;
    }

    /** An answer, read to its end. */
    public static final class Reply {

        private final HttpReply head;
        private final byte[] body;

        private Reply(HttpReply head, byte[] body) {
            this.head = head;
            this.body = body;
        }

        public int status() {
            return head.response().getCode();
        }

        /** Empty if there is none. */
        public String header(String name) {
            return head.header(name);
        }

        /** Throws unless the status is a success. */
        public byte[] content() throws Fault {
            if (status() / 100 != 2) {
                throw at(head.fault(), head.from());
            }
            return body;
        }

        /** Throws unless the status is a success. */
        public JsonNode json() throws Fault {
            try {
                return JsonMapper.shared().readTree(content());
            } catch (JacksonException e) {
                throw at(Fault.permanent(ErrorCode.ARTIFACT_NOT_FOUND, "an answer that is not JSON"), head.from());
            }
        }

        /** Whatever the status. */
        public String text() {
            return new String(body, UTF_8);
        }
    }

    public Reply get(String path) throws Fault, InterruptedException {
        return get(path, MAX_ANSWER_BYTES, bytes -> {});
    }

    /** @param received hears, on another thread, how much of the answer has come */
    public Reply get(String path, int maxBytes, LongConsumer received) throws Fault, InterruptedException {
        return new Exchange(path, received).run(HttpCall.GET, null, maxBytes);
    }

    /** @param body sent as JSON */
    public Reply send(String method, String path, @Nullable Object body) throws Fault, InterruptedException {
        return send(method, path, body, ContentType.APPLICATION_JSON);
    }

    /** For a protocol that has its own name for JSON. */
    public Reply send(String method, String path, @Nullable Object body, ContentType type)
            throws Fault, InterruptedException {
        HttpEntity entity =
                body == null ? null : new ByteArrayEntity(JsonMapper.shared().writeValueAsBytes(body), type);
        return new Exchange(path, bytes -> {}).run(method, entity, MAX_ANSWER_BYTES);
    }

    /** @param sent hears, on another thread, how much of the file has left */
    public Reply upload(String path, Path file, LongConsumer sent) throws Fault, InterruptedException {
        var exchange = new Exchange(path, bytes -> {});
        var entity = new EntityTemplate(file.toFile().length(), ContentType.APPLICATION_OCTET_STREAM, null, out -> {
            try (InputStream in = Files.newInputStream(file)) {
                exchange.copy(in, out, Long.MAX_VALUE, sent);
            }
        });
        return exchange.run("PUT", entity, MAX_ANSWER_BYTES);
    }

    @Override
    public void close() {
        origin.close();
    }

    private static Fault at(Fault fault, Object place) {
        String found = fault.getMessage() + " at " + place;
        ErrorCode code = fault.code();
        return code == null ? Fault.passing(found, fault.retryAfter()) : Fault.permanent(code, found);
    }

    private final class Exchange {

        private final HttpCall call;
        private final LongConsumer received;
        private volatile long movedAt = AwakeClock.nanoTime();

        Exchange(String path, LongConsumer received) {
            this.call = origin.callBelow(path);
            this.received = received;
        }

        Reply run(String method, @Nullable HttpEntity body, int maxBytes) throws Fault, InterruptedException {
            Future<Reply> reply = WAITERS.submit(() -> read(call.exchange(method, body), maxBytes));
            try {
                while (AwakeClock.nanoTime() - movedAt < silence.toNanos()) {
                    try {
                        return reply.get(LOOK_MILLIS, TimeUnit.MILLISECONDS);
                    } catch (TimeoutException notYet) {
                        // Whether bytes still move is for the loop to say.
                    }
                }
                throw at(Fault.passing("silence"), origin.name());
            } catch (ExecutionException e) {
                if (e.getCause() instanceof IOException cut) {
                    throw at(Fault.of(cut), origin.name());
                } else if (e.getCause() instanceof Fault fault) {
                    throw at(fault, origin.name());
                }
                throw new IllegalStateException(e);
            } finally {
                call.abort();
                reply.cancel(true);
            }
        }

        private Reply read(HttpReply head, int maxBytes) throws Fault, IOException {
            if (head.fault().code() == null) {
                throw head.fault();
            }
            var body = new ByteArrayOutputStream();
            HttpEntity entity = head.response().getEntity();
            if (entity != null && !copy(entity.getContent(), body, maxBytes, received)) {
                throw Fault.permanent(ErrorCode.BAD_ARTIFACT, "an answer of more than " + maxBytes + " bytes");
            }
            return new Reply(head, body.toByteArray());
        }

        /** False if there is more than the limit. */
        boolean copy(InputStream in, OutputStream out, long limit, LongConsumer copied) throws IOException {
            byte[] buffer = new byte[16 << 10];
            long total = 0;
            for (int count = in.read(buffer); count >= 0 && total <= limit; count = in.read(buffer)) {
                out.write(buffer, 0, count);
                total += count;
                movedAt = AwakeClock.nanoTime();
                copied.accept(total);
            }
            return total <= limit;
        }
    }
}
