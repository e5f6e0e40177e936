package dev.slipway.gateway.http;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.Fault;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** Ends a request with a {@link Problem}. */
public final class ApiException extends RuntimeException {

    private final HttpStatus status;
    private final transient List<Fault> faults;
    private final @Nullable String requestId;
    private final @Nullable Limit limit;

    public ApiException(HttpStatus status, String detail) {
        this(status, detail, List.of());
    }

    public ApiException(HttpStatus status, String detail, List<Fault> faults) {
        this(status, detail, faults, null, null);
    }

    private ApiException(
            HttpStatus status, String detail, List<Fault> faults, @Nullable String requestId, @Nullable Limit limit) {
        super(detail, null, false, false);
        this.status = status;
        this.faults = List.copyOf(faults);
        this.requestId = requestId;
        this.limit = limit;
    }

    public static ApiException badParameter(String name, String message) {
        return new ApiException(
                HttpStatus.BAD_REQUEST, "The request has a bad " + name + ".", List.of(new Fault(name, null, message)));
    }

    public static ApiException invalid(String what, List<Fault> faults) {
        String count = faults.size() == 1 ? "a fault" : faults.size() + " faults";
        return new ApiException(HttpStatus.UNPROCESSABLE_CONTENT, "The " + what + " has " + count + ".", faults);
    }

    public static ApiException forbidden(String detail) {
        return new ApiException(HttpStatus.FORBIDDEN, detail);
    }

    public static ApiException notFound(String detail) {
        return new ApiException(HttpStatus.NOT_FOUND, detail);
    }

    public static ApiException conflict(String detail) {
        return new ApiException(HttpStatus.CONFLICT, detail);
    }

    public static ApiException tooLarge(String what, long maxBytes) {
        return new ApiException(
                HttpStatus.CONTENT_TOO_LARGE, "The " + what + " is larger than the limit of " + maxBytes + " bytes.");
    }

    public static ApiException tooMany(Limit limit, String detail) {
        return new ApiException(HttpStatus.TOO_MANY_REQUESTS, detail, List.of(), null, limit);
    }

    /** Nothing was done. */
    public static ApiException unavailable(String detail) {
        return new ApiException(HttpStatus.SERVICE_UNAVAILABLE, detail);
    }

    /** The request with this ID may still take effect. */
    public static ApiException outcomeUnknown(String id, String cause) {
        String detail =
                cause + " The request may still take effect: retry it, with the same Idempotency-Key if it had one.";
        return new ApiException(HttpStatus.SERVICE_UNAVAILABLE, detail, List.of(), id, null);
    }

    public HttpStatus status() {
        return status;
    }

    Problem problem() {
        return new Problem(
                status.getReasonPhrase(),
                status.value(),
                requireNonNull(getMessage()),
                faults,
                requestId,
                limit == null ? null : limit.setting());
    }
}
