package dev.slipway.system.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Program;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A real Keystone, Glance and Heat on loopback, as {@code openstack.sh} runs them. */
final class OpenStack implements AutoCloseable {

    private final Path folder = Program.newFolder("openstack");
    private final List<Integer> ports =
            Stream.generate(Program::freePort).limit(4).toList();
    private final Process script;

    OpenStack() throws IOException, InterruptedException, URISyntaxException {
        Program.system("/usr/bin/python3", "-c", "import keystone, glance, heat");
        List<String> command = new ArrayList<>(List.of(
                "sh",
                Path.of(OpenStack.class.getResource("/openstack.sh").toURI()).toString()));
        ports.forEach(port -> command.add(port.toString()));
        script = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("keystone.out").toFile())
                .start();
        try {
            for (int port : ports) {
                Patience.await("port " + port + " answers; see " + folder)
                        .ignoreExceptionsInstanceOf(IllegalStateException.class)
                        .until(() ->
                                Api.at("127.0.0.1:" + port).get("/v2/images").status() < 500);
            }
            fillCatalog();
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    /** It has the clouds {@code guarded} and {@code open}. */
    Path cloudsFile() {
        return folder.resolve("clouds.yaml");
    }

    Api heat() {
        return new Api(url(3) + "/v1/admin");
    }

    String addImage(String name, String content) {
        return addImage(name, content.getBytes(UTF_8));
    }

    /** Returns the ID. Without content, the image stays queued. */
    String addImage(String name, byte[] content) {
        Api glance = new Api(url(2) + "/v2/images");
        String id = glance.post("", Map.of("name", name, "disk_format", "raw", "container_format", "bare"))
                .expect(201)
                .json()
                .path("id")
                .asString();
        if (content.length > 0) {
            glance.withHeader("Content-Type", "application/octet-stream")
                    .put("/" + id + "/file", content)
                    .expect(204);
        }
        return id;
    }

    Path dataOf(String image) {
        return folder.resolve("images").resolve(image);
    }

    @Override
    public void close() {
        script.descendants().toList().forEach(ProcessHandle::destroyForcibly);
        script.destroyForcibly();
    }

    private void fillCatalog() {
        Api keystone = new Api(url(0) + "/v3");
        String token = keystone.withHeader("Content-Type", "application/json")
                .post("/auth/tokens", """
                {"auth": {"identity": {"methods": ["password"], "password": {"user": {"name": "admin", "domain": {"id": "default"}, "password": "0123"}}},
                 "scope": {"project": {"name": "admin", "domain": {"id": "default"}}}}}""")
                .expect(201)
                .header("X-Subject-Token");
        Api admin = keystone.withHeader("X-Auth-Token", token);
        Map.of("image", url(1), "orchestration", heat().url()).forEach((type, url) -> {
            String service = admin.post("/services", Map.of("service", Map.of("type", type)))
                    .expect(201)
                    .json()
                    .at("/service/id")
                    .asString();
            admin.post(
                            "/endpoints",
                            Map.of(
                                    "endpoint",
                                    Map.of(
                                            "service_id",
                                            service,
                                            "interface",
                                            "public",
                                            "region_id",
                                            "here",
                                            "url",
                                            url)))
                    .expect(201);
        });
    }

    private String url(int service) {
        return "http://127.0.0.1:" + ports.get(service);
    }
}
