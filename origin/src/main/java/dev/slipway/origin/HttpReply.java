package dev.slipway.origin;

import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.jspecify.annotations.Nullable;

/** What an HTTP response means for a download. */
record HttpReply(ClassicHttpResponse response, Url from) {

    private static final Pattern CONTENT_RANGE =
            Pattern.compile("(?i)bytes[ =]*(?:(\\d{1,18})-(\\d{1,18})|\\*)/(?:(\\d{1,18})|\\*)");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");
    private static final Duration LONGEST_RETRY_AFTER = Duration.ofDays(1);

    Answer answer(boolean ranged, boolean conditional) throws Fault, IOException {
        int status = response.getCode();
        if (status == 200 || status == 203 || status == 206) {
            return bytes();
        } else if (status == 304 && conditional) {
            return new Answer.Unchanged();
        } else if (status == 416 && ranged) {
            Matcher range = CONTENT_RANGE.matcher(header(HttpHeaders.CONTENT_RANGE));
            return new Answer.PastTheEnd(range.matches() ? number(range.group(3)) : null);
        } else if ((status == 400 || status == 501) && ranged) {
            return new Answer.RangeRefused();
        }
        Long held = number(header(Answer.NotYet.HEADER));
        if (status == 503 && held != null) {
            EntityUtils.consume(response.getEntity());
            return new Answer.NotYet(held);
        }
        throw fault();
    }

    Url location() throws Fault {
        String location = header(HttpHeaders.LOCATION);
        return from.resolve(location)
                .filter(url -> !location.isEmpty())
                .orElseThrow(() -> Fault.permanent(ErrorCode.ARTIFACT_NOT_FOUND, "a redirect to no http or https URL"));
    }

    /** Empty if there is none. */
    String header(String name) {
        Header header = response.getFirstHeader(name);
        return header == null || header.getValue() == null
                ? ""
                : header.getValue().strip();
    }

    private Answer bytes() throws Fault, IOException {
        HttpEntity entity = response.getEntity();
        InputStream body = entity == null ? InputStream.nullInputStream() : entity.getContent();
        Matcher header = CONTENT_RANGE.matcher(header(HttpHeaders.CONTENT_RANGE));
        // Some servers send a part under a 200, so the header decides.
        if (header.matches() && header.group(1) != null) {
            long first = Long.parseLong(header.group(1));
            long last = Long.parseLong(header.group(2));
            Long total = number(header.group(3));
            if (first <= last && (total == null || last < total)) {
                return new Answer.Bytes(body, new Range(first, last + 1), total, version(), true);
            }
            return new Answer.RangeRefused();
        }
        if (response.getCode() == 206) {
            return new Answer.RangeRefused();
        }
        Long length = entity == null || entity.getContentLength() < 0 ? null : entity.getContentLength();
        return new Answer.Bytes(
                body, null, length, version(), length != null || (entity != null && entity.isChunked()));
    }

    /** A time of last change counts only once its second is over, since the content may change again within it. */
    private @Nullable Version version() {
        String etag = header(HttpHeaders.ETAG);
        if (!etag.isEmpty() && !etag.startsWith("W/")) {
            return new Version(etag, from.path());
        }
        Instant modified = time(HttpHeaders.LAST_MODIFIED);
        Instant now = time(HttpHeaders.DATE);
        return modified != null && now != null && now.isAfter(modified)
                ? new Version(modified.toString(), from.path())
                : null;
    }

    Fault fault() {
        int status = response.getCode();
        String found = "HTTP " + status;
        if (status == 408 || status == 425 || status == 429 || (status >= 500 && status != 507)) {
            return Fault.passing(found, retryAfter());
        }
        return switch (status) {
            case 401, 403, 451 -> Fault.permanent(ErrorCode.ARTIFACT_DENIED, found);
            case 204 -> Fault.permanent(ErrorCode.ARTIFACT_NOT_FOUND, found + ", which says that there is no data,");
            case 507 -> Fault.permanent(ErrorCode.NO_SPACE, found + ", which says that its disk is full,");
            case 407 -> Fault.permanent(ErrorCode.ARTIFACT_DENIED, found + " from the node's proxy");
            default -> Fault.permanent(ErrorCode.ARTIFACT_NOT_FOUND, found);
        };
    }

    /** A date is measured from the server's own {@code Date}, so that the two clocks need not agree. */
    private Duration retryAfter() {
        Long seconds = number(header(HttpHeaders.RETRY_AFTER));
        Instant until = time(HttpHeaders.RETRY_AFTER);
        Instant now = time(HttpHeaders.DATE);
        Duration wait = Duration.ZERO;
        if (seconds != null) {
            wait = Duration.ofSeconds(seconds);
        } else if (until != null) {
            wait = Duration.between(now == null ? Instant.now() : now, until);
        }
        if (wait.isNegative()) {
            return Duration.ZERO;
        }
        return wait.compareTo(LONGEST_RETRY_AFTER) > 0 ? LONGEST_RETRY_AFTER : wait;
    }

    private @Nullable Instant time(String name) {
        return DateUtils.parseStandardDate(header(name));
    }

    private static @Nullable Long number(@Nullable String text) {
        return text != null && NUMBER.matcher(text).matches() ? Long.valueOf(text) : null;
    }
}
