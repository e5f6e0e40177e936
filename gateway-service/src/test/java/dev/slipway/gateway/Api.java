package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls one gateway with a fixed set of headers. */
record Api(String url, Map<String, String> headers) {

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    record Reply(HttpResponse<String> response) {

        int status() {
            return response.statusCode();
        }

        String text() {
            return response.body();
        }

        JsonNode json() {
            return JsonMapper.shared().readTree(text());
        }

        String at(String pointer) {
            JsonNode value = json().requiredAt(pointer);
            return value.isString() ? value.asString() : value.toString();
        }

        /** One field of each element of a list. */
        List<String> each(String list, String field) {
            return json().required(list)
                    .valueStream()
                    .map(item -> item.required(field).asString())
                    .toList();
        }

        String header(String name) {
            return response.headers().firstValue(name).orElse(null);
        }

        Reply expect(int status) {
            assertThat(status()).as(text()).isEqualTo(status);
            if (status >= 400 && !response.request().method().equals("HEAD")) {
                assertThat(header("Content-Type")).startsWith("application/problem+json");
                assertThat(json().propertyNames()).contains("title", "status", "detail", "errors");
            }
            return this;
        }
    }

    /** The lines of a stream, as they arrive. */
    record Lines(HttpResponse<Stream<String>> response, List<String> seen, CountDownLatch ended)
            implements AutoCloseable {

        void await(String part) {
            Eventually.until(() -> seen.stream().anyMatch(line -> line.contains(part)));
        }

        List<String> toEnd() {
            Eventually.until(() -> ended.getCount() == 0);
            return seen;
        }

        @Override
        public void close() {
            response.body().close();
        }
    }

    Api with(String header, String value) {
        var all = new HashMap<>(headers);
        all.put(header, value);
        return new Api(url, all);
    }

    Api as(String token) {
        return with("Authorization", "Bearer " + token);
    }

    Api key(String key) {
        return with("Idempotency-Key", key);
    }

    Reply get(String path) {
        return begin("GET", path, "").join();
    }

    Reply post(String path, String body) {
        return begin("POST", path, body).join();
    }

    Reply put(String path, String body) {
        return begin("PUT", path, body).join();
    }

    Reply delete(String path) {
        return begin("DELETE", path, "").join();
    }

    CompletableFuture<Reply> begin(String method, String path, String body) {
        return begin(method, path, HttpRequest.BodyPublishers.ofString(body));
    }

    CompletableFuture<Reply> begin(String method, String path, HttpRequest.BodyPublisher body) {
        return HTTP.sendAsync(request(path).method(method, body).build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(Reply::new)
                .orTimeout(Eventually.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    Lines follow(String path) {
        var response = HTTP.sendAsync(request(path).build(), HttpResponse.BodyHandlers.ofLines())
                .join();
        assertThat(response.statusCode()).isEqualTo(200);
        var lines = new Lines(response, new CopyOnWriteArrayList<>(), new CountDownLatch(1));
        // A stream that breaks, or that the test closes, does not count as ended.
        CompletableFuture.runAsync(() -> response.body().forEach(lines.seen()::add), task -> new Thread(task).start())
                .thenRun(lines.ended()::countDown);
        return lines;
    }

    Lines events(String id) {
        return with("Accept", "text/event-stream").follow("/v1/deployments/" + id + "/events");
    }

    private HttpRequest.Builder request(String path) {
        var request = HttpRequest.newBuilder(URI.create(url + path)).timeout(Eventually.PATIENCE);
        headers.forEach(request::header);
        return request;
    }
}
