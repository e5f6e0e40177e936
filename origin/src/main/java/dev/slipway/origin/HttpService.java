package dev.slipway.origin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.schemas.status.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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
                throw head.fault().at(head.from());
            }
            return body;
        }

        /** Throws unless the status is a success. */
        public JsonNode json() throws Fault {
            try {
                return JsonMapper.shared().readTree(content());
            } catch (JacksonException e) {
                throw Fault.permanent(ErrorCode.ARTIFACT_NOT_FOUND, "an answer that is not JSON")
                        .at(head.from());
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
        return run(origin.callBelow(path), watch(), HttpCall.GET, null, maxBytes, received);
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
        return run(origin.callBelow(path), watch(), method, entity, MAX_ANSWER_BYTES, bytes -> {});
    }

    /** @param sent hears, on another thread, how much of the file has left */
    public Reply upload(String path, Path file, LongConsumer sent) throws Fault, InterruptedException {
        Watch watch = watch();
        var entity = new EntityTemplate(file.toFile().length(), ContentType.APPLICATION_OCTET_STREAM, null, out -> {
            try (InputStream in = Files.newInputStream(file)) {
                watch.copy(in, out, Long.MAX_VALUE, sent);
            }
        });
        return run(origin.callBelow(path), watch, "PUT", entity, MAX_ANSWER_BYTES, bytes -> {});
    }

    @Override
    public void close() {
        origin.close();
    }

    private Reply run(
            HttpCall call, Watch watch, String method, @Nullable HttpEntity body, int maxBytes, LongConsumer received)
            throws Fault, InterruptedException {
        return watch.await(call, () -> {
            HttpReply head = call.exchange(method, body);
            if (head.fault().code() == null) {
                throw head.fault();
            }
            var content = new ByteArrayOutputStream();
            HttpEntity entity = head.response().getEntity();
            if (entity != null && watch.copy(entity.getContent(), content, maxBytes + 1L, received) > maxBytes) {
                throw Fault.permanent(ErrorCode.BAD_ARTIFACT, "an answer of more than " + maxBytes + " bytes");
            }
            return new Reply(head, content.toByteArray());
        });
    }

    private Watch watch() {
        return new Watch(origin.name(), silence);
    }
}
