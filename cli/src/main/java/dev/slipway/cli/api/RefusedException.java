package dev.slipway.cli.api;

import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The gateway answered with a problem. */
public final class RefusedException extends CommandFailedException {

    static final int TOO_MANY_REQUESTS = 429;

    /** Room under these is made by people and deployments, which is not worth waiting for. */
    private static final Set<String> LIMITS_OF_AN_ENVIRONMENT = Set.of("queued-deployments", "open-sessions");

    private final int status;
    private final transient Json problem;

    private RefusedException(int status, Json problem, String message) {
        super(message);
        this.status = status;
        this.problem = problem;
    }

    static RefusedException of(int status, byte[] body) {
        Json problem = Json.tryParse(body)
                .filter(json -> json.has("title") || json.has("detail"))
                .orElseGet(() -> Json.object()
                        .with("status", status)
                        .with("title", "the server answered with HTTP status " + status));
        String message = problem.text(problem.has("detail") ? "detail" : "title");
        boolean saysNoMoreThanItsErrors =
                status == 422 && !problem.list("errors").isEmpty();
        List<String> lines = new ArrayList<>(saysNoMoreThanItsErrors ? List.of() : List.of(message));
        for (Json error : problem.list("errors")) {
            if (saysNoMoreThanItsErrors || !message.contains(error.text("message"))) {
                lines.add((error.text("path").isEmpty() ? "" : error.text("path") + ": ") + error.text("message"));
            }
        }
        return new RefusedException(
                status,
                problem,
                status == HttpURLConnection.HTTP_UNAUTHORIZED
                        ? "the gateway does not accept the token; check SLIPWAY_TOKEN, or --data"
                        : String.join("\n  ", lines));
    }

    /** The same problem, in words that know more about what was sent. */
    public RefusedException reworded(String message) {
        return new RefusedException(status, problem, message);
    }

    /** Whether the same request is likely to be taken in a moment. */
    public boolean isPassing() {
        return status == TOO_MANY_REQUESTS
                ? !LIMITS_OF_AN_ENVIRONMENT.contains(problem.text("limit"))
                : status >= HttpURLConnection.HTTP_BAD_GATEWAY && status <= HttpURLConnection.HTTP_GATEWAY_TIMEOUT;
    }

    public int status() {
        return status;
    }

    public Json problem() {
        return problem;
    }
}
