package dev.slipway.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class EmbeddedRegistryTest {

    private static final JsonMapper JSON = JsonMapper.shared();
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @TempDir
    Path dir;

    private EmbeddedRegistry registry;

    private record Answer(int status, JsonNode body) {}

    @BeforeEach
    void start() {
        registry = EmbeddedRegistry.start(dir);
    }

    @AfterEach
    void stop() {
        registry.close();
    }

    @Test
    void aSchemaHasOneIdInEverySubjectAndOneVersionInEach() throws Exception {
        int id = register("orders", "a").body().path("id").asInt();

        assertThat(register("orders", "a").body().path("id").asInt()).isEqualTo(id);
        assertThat(register("returns", "a").body().path("id").asInt()).isEqualTo(id);
        assertThat(register("orders", "a b?").body().path("id").asInt()).isNotEqualTo(id);
        assertThat(get("/subjects")).hasToString("[\"orders\",\"returns\"]");
        assertThat(get("/subjects/orders/versions")).hasToString("[1,2]");
        assertThat(get("/schemas/ids/" + id + "/subjects")).hasToString("[\"orders\",\"returns\"]");
        assertThat(get("/schemas/ids/" + id + "?subject=orders").path("schema").asString())
                .isEqualTo(schema("a"));
        assertThat(get("/subjects/orders/versions/latest/schema")).hasToString(schema("a b?"));
        assertThat(call("POST", "/subjects/orders", body("a"))
                        .body()
                        .path("version")
                        .asInt())
                .isEqualTo(1);
    }

    @Test
    void halfSentRequestsHoldNobodyUpAndAreDropped() throws Exception {
        URI subjects = URI.create(registry.url() + "/subjects");
        List<String> halves = List.of("GET /subj", "POST /subjects/a HTTP/1.1\r\nContent-Length: 9\r\n\r\n{");
        List<Socket> stalled = new ArrayList<>();
        try {
            for (int i = 0; i < 32; i++) {
                var socket = new Socket(subjects.getHost(), subjects.getPort());
                stalled.add(socket);
                socket.getOutputStream().write(halves.get(i % 2).getBytes(UTF_8));
            }

            var request = HttpRequest.newBuilder(subjects).timeout(Duration.ofSeconds(8));
            assertThat(HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString())
                            .body())
                    .isEqualTo("[]");
            for (Socket socket : stalled) {
                socket.setSoTimeout(60_000);
                assertThat(socket.getInputStream().read()).isEqualTo(-1);
            }
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
    }

    @Test
    void idsVersionsAndLevelsSurviveARestart() throws Exception {
        setLevel("FULL");
        register("returns", "z");
        register("orders", "a");
        JsonNode before = get("/subjects/orders/versions/1");

        registry.close();
        registry = EmbeddedRegistry.start(dir);

        assertThat(get("/subjects/orders/versions/1")).isEqualTo(before);
        assertThat(get("/config/orders").path("compatibilityLevel").asString()).isEqualTo("FULL");
        assertThat(register("orders", "a b?").body().path("id").asInt()).isEqualTo(3);
    }

    @ParameterizedTest(name = "under {0}, [{3}] after [{1}] and [{2}] fits: {4}")
    @CsvSource({
        "NONE,                a,    a,    b,    true",
        "BACKWARD,            a,    a,    a b,  false",
        "BACKWARD,            a b,  a b,  a,    true",
        "BACKWARD,            a,    a b?, a b,  true",
        "BACKWARD_TRANSITIVE, a,    a b?, a b,  false",
        "FORWARD,             a,    a,    a b,  true",
        "FORWARD,             a b,  a b,  a,    false",
        "FORWARD,             a b,  a b?, a,    true",
        "FORWARD_TRANSITIVE,  a b,  a b?, a,    false",
        "FULL,                a,    a,    a b,  false",
        "FULL,                a b,  a b,  a,    false",
        "FULL,                a,    a b?, a b,  true",
        "FULL_TRANSITIVE,     a,    a b?, a b,  false",
        "FULL_TRANSITIVE,     a,    a b?, a c?, true",
    })
    void theSubjectsLevelDecidesWhatMayFollow(String level, String first, String second, String next, boolean fits)
            throws Exception {
        setLevel(level);
        assertThat(register("orders", first).status()).isEqualTo(200);
        assertThat(register("orders", second).status()).isEqualTo(200);

        Answer check = call("POST", "/compatibility/subjects/orders/versions", body(next));

        assertThat(check.body().path("is_compatible").asBoolean()).isEqualTo(fits);
        assertThat(register("orders", next).status()).isEqualTo(fits ? 200 : 409);
    }

    @Test
    void aSubjectWithoutALevelFollowsTheGlobalOne() throws Exception {
        register("orders", "a");
        assertThat(register("orders", "a b").body().path("message").asString()).contains("cannot read version 1");

        call("PUT", "/config", "{\"compatibility\":\"NONE\"}");

        assertThat(get("/config/orders?defaultToGlobal=true")
                        .path("compatibilityLevel")
                        .asString())
                .isEqualTo("NONE");
        assertThat(register("orders", "a b").status()).isEqualTo(200);
    }

    @ParameterizedTest(name = "{0} {1} {2} gives {4}")
    @CsvSource(delimiter = '|', textBlock = """
            GET    | /subjects/nobody/versions     |                              | 404 | 40401
            GET    | /subjects/orders/versions/2   |                              | 404 | 40402
            GET    | /schemas/ids/99               |                              | 404 | 40403
            POST   | /subjects/orders              | {"schema":"\\"long\\""}      | 404 | 40403
            GET    | /config/orders                |                              | 404 | 40408
            GET    | /associations/resources/-/x   |                              | 404 | 404
            DELETE | /subjects/orders              |                              | 405 | 405
            POST   | /subjects/orders/versions     | {"schema"                    | 400 | 400
            POST   | /subjects/orders/versions     | {"schema":"nonsense"}        | 422 | 42201
            POST   | /subjects/orders/versions     | []                           | 422 | 42201
            GET    | /subjects/orders/versions/0   |                              | 422 | 42202
            PUT    | /config/orders                | {"compatibility":"SIDEWAYS"} | 422 | 42203
            """)
    void refusalsCarryConfluentsCodes(String method, String path, String body, int status, int code) throws Exception {
        register("orders", "a");

        Answer answer = call(method, path, body == null ? "" : body);

        assertThat(answer.status()).isEqualTo(status);
        assertThat(answer.body().path("error_code").asInt()).isEqualTo(code);
        assertThat(get("/subjects/orders/versions")).hasToString("[1]");
    }

    @Test
    void aChangeThatCannotBeStoredIsNotServed() throws Exception {
        Files.createDirectories(dir.resolve("subjects.avro").resolve("in-the-way"));

        assertThat(register("orders", "a").body().path("error_code").asInt()).isEqualTo(50001);
        assertThat(get("/subjects")).isEmpty();
    }

    @Test
    void aDamagedFileStopsTheStartSoThatNoIdIsGivenOutTwice() throws IOException {
        Files.writeString(dir.resolve("subjects.avro"), "not what was written");

        assertThatThrownBy(() -> EmbeddedRegistry.start(dir)).hasMessageContaining(dir.toString());
    }

    private void setLevel(String level) throws Exception {
        call("PUT", "/config/orders", JSON.writeValueAsString(Map.of("compatibility", level)));
    }

    private Answer register(String subject, String fields) throws Exception {
        return call("POST", "/subjects/" + subject + "/versions", body(fields));
    }

    private static String body(String fields) {
        return JSON.writeValueAsString(Map.of("schema", schema(fields)));
    }

    /** A record with these int fields. A question mark after a name gives it a default. */
    private static String schema(String fields) {
        return Arrays.stream(fields.split(" "))
                .map(field -> "{\"name\":\"%c\",\"type\":\"int\"%s}"
                        .formatted(field.charAt(0), field.endsWith("?") ? ",\"default\":0" : ""))
                .collect(Collectors.joining(",", "{\"type\":\"record\",\"name\":\"Order\",\"fields\":[", "]}"));
    }

    private JsonNode get(String path) throws Exception {
        return call("GET", path, "").body();
    }

    private Answer call(String method, String path, String body) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(registry.url() + path))
                .header("Content-Type", "application/vnd.schemaregistry.v1+json")
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        var response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        return new Answer(response.statusCode(), JSON.readTree(response.body()));
    }
}
