package dev.slipway.cli.api;

import java.net.HttpURLConnection;

/** The gateway answered with a problem. */
public final class RefusedException extends CommandFailedException {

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
        StringBuilder message = new StringBuilder(problem.text(problem.has("detail") ? "detail" : "title"));
        for (Json error : problem.list("errors")) {
            if (message.indexOf(error.text("message")) < 0) {
                String path = error.text("path");
                message.append("\n  ").append(path.isEmpty() ? "" : path + ": ").append(error.text("message"));
            }
        }
        return new RefusedException(
                status,
                problem,
                status == HttpURLConnection.HTTP_UNAUTHORIZED
                        ? "the gateway does not accept the token; check SLIPWAY_TOKEN, or --data"
                        : message.toString());
    }

    /** The same problem, in words that know more about what was sent. */
    public RefusedException reworded(String message) {
        return new RefusedException(status, problem, message);
    }

    public int status() {
        return status;
    }

    public Json problem() {
        return problem;
    }
}
