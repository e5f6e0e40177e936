package dev.slipway.gateway.http;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.PlanTooLargeException;
import dev.slipway.model.UnreadablePlanException;
import dev.slipway.telemetry.Meters;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.servlet.NoHandlerFoundException;
import org.springframework.web.util.DisconnectedClientHelper;
import tools.jackson.databind.json.JsonMapper;

/** Turns whatever went wrong into {@code application/problem+json}, whatever the caller said that it accepts. */
@RestControllerAdvice
public final class Problems {

    /** Marks an answer that came from the local copy while Kafka was away. */
    public static final String STALE_HEADER = "Slipway-Stale";

    private static final Logger log = LoggerFactory.getLogger(Problems.class);

    private final JsonMapper json;
    private final Meter.MeterProvider<Counter> limited;

    Problems(JsonMapper json, Meters meters) {
        this.json = json;
        limited = Counter.builder("slipway.limited.requests")
                .description("Requests that were refused with 429")
                .withRegistry(meters.registry());
        // A series that first appears at 1 shows no increase.
        for (Limit limit : Limit.values()) {
            limited.withTag("limit", limit.setting());
        }
    }

    public void write(ApiException refusal, HttpServletResponse response) throws IOException {
        if (response.isCommitted()) {
            return;
        }
        // What a stale copy lacks may well exist, and an accepted ID must never be answered with 404.
        Problem problem = refusal.status() == HttpStatus.NOT_FOUND && response.containsHeader(STALE_HEADER)
                ? ApiException.unavailable("Kafka is away, and this gateway's copy does not hold what was asked for.")
                        .problem()
                : refusal.problem();
        if (problem.limit() != null) {
            limited.withTag("limit", problem.limit()).increment();
        }
        byte[] body = json.writeValueAsBytes(problem);
        response.resetBuffer();
        response.setStatus(problem.status());
        switch (HttpStatus.valueOf(problem.status())) {
            case SERVICE_UNAVAILABLE -> response.setHeader(HttpHeaders.RETRY_AFTER, "2");
            case TOO_MANY_REQUESTS -> response.setHeader(HttpHeaders.RETRY_AFTER, "1");
            case UNAUTHORIZED -> response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
            default -> {}
        }
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }

    @ExceptionHandler
    void handle(Exception failure, HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (DisconnectedClientHelper.isClientDisconnectedException(failure) && response.isCommitted()) {
            return;
        }
        if (failure instanceof ErrorResponse standard) {
            standard.getHeaders().forEach((name, values) -> response.setHeader(name, String.join(", ", values)));
        }
        write(explain(failure, request), response);
    }

    private static ApiException explain(Exception failure, HttpServletRequest request) {
        if (failure instanceof ApiException refusal) {
            return refusal;
        }
        if (failure instanceof UnreadablePlanException unreadable) {
            return new ApiException(
                    HttpStatus.BAD_REQUEST, "The body cannot be read as YAML or JSON.", unreadable.faults());
        }
        if (failure instanceof PlanTooLargeException large) {
            return new ApiException(HttpStatus.CONTENT_TOO_LARGE, "The plan is over a limit.", large.faults());
        }
        if (failure instanceof MethodArgumentTypeMismatchException mismatch) {
            String expected = boolean.class.equals(mismatch.getRequiredType()) ? "true or false" : "a whole number";
            return ApiException.badParameter(
                    mismatch.getName(), "expected " + expected + " and found '" + mismatch.getValue() + "'");
        }
        if (failure instanceof NoHandlerFoundException) {
            return ApiException.notFound(
                    "There is no route " + request.getRequestURI() + ". /v1/openapi.json lists them.");
        }
        if (failure instanceof ErrorResponse standard) {
            HttpStatus status = HttpStatus.valueOf(standard.getStatusCode().value());
            return new ApiException(
                    status, requireNonNullElse(standard.getBody().getDetail(), status.getReasonPhrase()));
        }
        log.error("Failed to answer {} {}", request.getMethod(), request.getRequestURI(), failure);
        return new ApiException(
                HttpStatus.INTERNAL_SERVER_ERROR, "The gateway failed to answer. Its log has the cause.");
    }
}
