package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.gateway.http.Digests;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.converter.ResourceRegionHttpMessageConverter;

class BlobsTest extends GatewayCase {

    private final String content = "the content of " + name;
    private final String digest = Digests.of(content);
    private final String blob = "/v1/blobs/sha256:" + digest;

    @Test
    void oneNodeAtATimeHasABuildAndTheOthersGetItsResult() {
        String build = "/v1/builds/" + Digests.of(name);
        String result = "{\"node\": \"b\", \"sha256\": \"" + Digests.of(id) + "\"}";
        Api one = first.as(TestGateway.NODE_CREDENTIAL);
        Api other = second.as(TestGateway.NODE_CREDENTIAL);

        assertThat(one.put(build, "{\"node\": \"a\"}").at("/node")).isEqualTo("a");
        other.delete(build + "?node=b").expect(204);
        assertThat(other.put(build, "{\"node\": \"b\"}").at("/node")).isEqualTo("a");
        one.delete(build + "?node=a").expect(204);
        assertThat(other.put(build, "{\"node\": \"b\"}").at("/node")).isEqualTo("b");

        other.put("/v1/blobs/sha256:" + Digests.of(id), id).expect(201);
        other.put(build, result).expect(200);
        other.delete(build + "?node=b").expect(204);
        assertThat(one.put(build, "{\"node\": \"a\"}").at("/sha256")).isEqualTo(Digests.of(id));
        first.put(build, result).expect(403);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatIsUploadedToOneGatewayIsServedToNodesByEachInRanges(boolean withSendfile) {
        first.begin("HEAD", blob, "").join().expect(404);
        first.with("Content-Type", "application/x-www-form-urlencoded")
                .put(blob, content)
                .expect(201);
        first.put(blob, content).expect(200);
        Api node = (withSendfile ? first : second).as(TestGateway.NODE_CREDENTIAL);

        assertThat(first.begin("HEAD", blob, "").join().expect(200).header("Content-Length"))
                .isEqualTo("24");
        assertThat(node.get(blob).expect(200).text()).isEqualTo(content);
        var part = node.with("Range", "bytes=4-10").get(blob).expect(206);
        assertThat(part.text()).isEqualTo("content");
        assertThat(part.header("Content-Range")).isEqualTo("bytes 4-10/24");
        assertThat(node.with("Range", "bytes=20-99").get(blob).expect(206).text())
                .isEqualTo(content.substring(20));
        assertThat(node.with("Range", "bytes=0-2,4-10").get(blob).expect(206).text())
                .contains("the", "content");
        node.with("If-None-Match", part.header("ETag")).get(blob).expect(304);
        node.with("Range", "bytes=99-").get(blob).expect(416);
        node.put(blob, content).expect(200);
        node.get("/v1/nodes").expect(403);
    }

    @Test
    void moreSlowDownloadsThanTheWebServerHasThreadsHoldUpNobody() throws IOException {
        String route = uploadMoreThanASocketTakes();
        List<Socket> nodes = new ArrayList<>();
        try {
            while (nodes.size() < 250) {
                nodes.add(stallOn(route, shared.first));
            }

            assertThat(route).endsWith(Digests.of(first.get(route).expect(200).text()));
        } finally {
            for (Socket node : nodes) {
                node.close();
            }
        }
    }

    @Test
    void withoutSendfileADownloadIsReadByAThreadOfItsOwn() throws IOException {
        try (var unused = stallOn(uploadMoreThanASocketTakes(), shared.second)) {
            assertThat(Thread.getAllStackTraces().values().stream().flatMap(Stream::of))
                    .extracting(StackTraceElement::getClassName)
                    .contains(ResourceRegionHttpMessageConverter.class.getName());
        }
    }

    @Test
    void aWrongOrLargeUploadLeavesNothingBehind() {
        String large = "x".repeat(2000);
        var withoutLength =
                HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large.getBytes(UTF_8)));

        assertThat(first.put(blob, "other").expect(422).text()).contains(digest, Digests.of("other"));
        second.begin("PUT", "/v1/blobs/sha256:" + Digests.of(large), withoutLength)
                .join()
                .expect(413);
        first.put("/v1/blobs/sha256:abc", content).expect(400);
        assertThat(shared.blobs.toFile().list())
                .doesNotContain(digest, Digests.of(large))
                .noneMatch(file -> file.startsWith("upload"));
    }

    @Test
    void aTokenHasOnlySoManyUploadsAtOnceAndOneThatBreaksOffFreesItsPlace() throws IOException {
        String token = createToken("announce", name).at("/token");
        try (var unfinished = new Socket("127.0.0.1", shared.second.port())) {
            String start = "PUT %s HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer %s\r\nContent-Length: 9\r\n\r\n1";
            unfinished.getOutputStream().write(start.formatted(blob, token).getBytes(UTF_8));
            Eventually.until(() -> Stream.of(shared.blobs.toFile().list()).anyMatch(file -> file.startsWith("upload")));

            assertThat(second.as(token).put(blob, content).expect(429).at("/limit"))
                    .isEqualTo("uploads-per-token");
            second.put(blob, content).expect(201);
        }

        Eventually.until(() -> second.as(token).put(blob, content).status() == 200);
    }

    @Test
    void aBlobExpiresOnlyOnceNothingRefersToIt() throws IOException {
        first.put(blob, content).expect(201);
        String plan = PLAN + "    artifact: {path: 'a,b.jar'}\n";
        String accepted = first.post(path + "/deployments?upload=sha256:" + digest + ":a,b.jar", plan)
                .expect(202)
                .at("/id");
        Path file = shared.blobs.resolve(digest);
        var longAgo = FileTime.from(Instant.now().minus(Duration.ofHours(1)));

        Files.setLastModifiedTime(file, longAgo);
        Eventually.until(() -> Files.getLastModifiedTime(file)
                .toInstant()
                .isAfter(longAgo.toInstant().plusSeconds(60)));

        cluster.write(views.pruned(accepted));
        Eventually.until(() -> !file.toFile().setLastModified(longAgo.toMillis()));
        first.get(blob).expect(404);
    }

    private String uploadMoreThanASocketTakes() {
        String large = name + "x".repeat(16 << 20);
        String route = "/v1/blobs/sha256:" + Digests.of(large);
        first.put(route, large).expect(201);
        return route;
    }

    /** Begins a download, and reads no more than its status. */
    private static Socket stallOn(String route, TestGateway gateway) throws IOException {
        String request = "GET %s HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer %s\r\nRange: bytes=1-\r\n\r\n"
                .formatted(route, TestGateway.NODE_CREDENTIAL);
        var node = new Socket("127.0.0.1", gateway.port());
        node.setSoTimeout(30_000);
        node.getOutputStream().write(request.getBytes(UTF_8));
        assertThat(node.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 206");
        return node;
    }
}
