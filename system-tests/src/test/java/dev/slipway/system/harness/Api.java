package dev.slipway.system.harness;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An HTTP client for one server. A body that is a string or bytes is sent as it is, and any other as JSON. Immutable. */
public final class Api {

    static final JsonMapper JSON = JsonMapper.shared();

    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final String url;
    private final Map<String, String> headers;

    public Api(String url) {
        this(url, Map.of());
    }

    private Api(String url, Map<String, String> headers) {
        this.url = url;
        this.headers = headers;
    }

    /** For a workload's {@code host:port}. */
    public static Api at(String address) {
        return new Api("http://" + address);
    }

    public String url() {
        return url;
    }

    public Api withToken(String token) {
        return withHeader("Authorization", "Bearer " + token);
    }

    public Api withHeader(String name, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(name, value);
        return new Api(url, more);
    }

    /** The JSON of a GET that must give 200. */
    public JsonNode read(String path) {
        return get(path).expect(200).json();
    }

    /** Whether something listens there and answers {@code GET /} with 200. */
    public boolean answers() {
        try {
            return get("/").status() == 200;
        } catch (IllegalStateException noAnswer) {
            return false;
        }
    }

    public Reply get(String path) {
        return send("GET", path, "");
    }

    public Reply post(String path) {
        return send("POST", path, "");
    }

    public Reply post(String path, Object body) {
        return send("POST", path, body);
    }

    public Reply put(String path) {
        return send("PUT", path, "");
    }

    public Reply put(String path, Object body) {
        return send("PUT", path, body);
    }

    public Reply delete(String path) {
        return send("DELETE", path, "");
    }

    private Reply send(String method, String path, Object body) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(url + path)).timeout(Patience.LIMIT);
        headers.forEach(request::header);
        if (body instanceof String text) {
            request.method(method, HttpRequest.BodyPublishers.ofString(text));
        } else if (body instanceof byte[] bytes) {
            request.method(method, HttpRequest.BodyPublishers.ofByteArray(bytes));
        } else {
            request.header("Content-Type", "application/json")
                    .method(method, HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)));
        }
        return new Reply(Unchecked.get(() -> HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString())));
    }
}
