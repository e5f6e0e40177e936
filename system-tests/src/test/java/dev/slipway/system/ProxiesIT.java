package dev.slipway.system;

import static dev.slipway.system.harness.Builds.KIB;
import static dev.slipway.system.harness.Builds.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Proxy;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.SystemTest;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SystemTest
class ProxiesIT {

    @Test
    void aRollingUpdateBehindTraefikDropsNoRequest(Environment shop) throws InterruptedException {
        shop.deploy(shop.app("web", "old").with("replicas", 2));
        List<String> answers = new CopyOnWriteArrayList<>();
        var traffic = Executors.newSingleThreadScheduledExecutor();

        try (Proxy traefik = Proxy.traefik(shop)) {
            var customer = new Api(traefik.url());
            Patience.await("Traefik has a route").until(customer::answers);
            traffic.scheduleWithFixedDelay(() -> answers.add(ask(customer)), 0, 20, TimeUnit.MILLISECONDS);

            shop.deploy(shop.app("web", "new").with("replicas", 2));

            Patience.await("the old processes have gone")
                    .until(() -> shop.processes().size() == 2);
            int soFar = answers.size();
            Patience.await("more requests are answered").until(() -> answers.size() > soFar + 20);
            traffic.shutdown();
            assertThat(traffic.awaitTermination(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();

            shop.accepted(shop.api().delete(shop.path())).succeeds();
            Patience.await("Traefik forgets the last address too")
                    .until(() -> customer.get("/").status() == 404);
        } finally {
            traffic.shutdownNow();
        }

        assertThat(answers.stream().distinct()).containsExactly("release=old", "release=new");
    }

    /** The deployment is queued behind one that is stuck, so that its own stream has nothing to say but heartbeats. */
    @Test
    void aStreamThroughNginxIsPromptOutlastsSilenceAndResumesWithoutAGap(Platform platform, Environment shop, Hub hub)
            throws IOException {
        HubFile file = hub.serve(Builds.zip("1", MIB)).silent();
        Deployment ahead =
                shop.submit(shop.app("web", hub.serve(Builds.zip("0", KIB)).silent()));
        Deployment deployment = shop.submit(shop.app("web", file));
        List<String> lines = new ArrayList<>();

        try (Proxy nginx = Proxy.nginx(platform, "60s")) {
            String url = nginx.url() + deployment.path() + "/events";
            String token = "Bearer " + platform.connection().path("token").asString();
            try (BufferedReader stream = open(url, Map.of("Authorization", token))) {
                readUntil(stream, ": heartbeat", lines);
                ahead.cancel().expect(202);
                readUntil(stream, "\"DOWNLOADING\"", lines);
                nginx.stop();
            }
            file.resume();
            deployment.succeeds();
            nginx.start();
            String last = ids(lines).reduce((earlier, later) -> later).orElseThrow();
            try (BufferedReader stream = open(url, Map.of("Authorization", token, "Last-Event-ID", last))) {
                stream.lines().forEach(lines::add);
            }
        }

        assertThat(ids(lines))
                .containsExactlyElementsOf(shop.api()
                        .read(deployment.path() + "/events")
                        .path("items")
                        .valueStream()
                        .map(event -> event.path("sequence").asString())
                        .toList());
        assertThat(lines.get(lines.size() - 2)).contains("\"state\":\"SUCCEEDED\"");
    }

    /** The release that answered, or else what went wrong. */
    private static String ask(Api customer) {
        try {
            Reply reply = customer.post("/");
            return reply.text()
                    .lines()
                    .filter(line -> line.startsWith("release="))
                    .findFirst()
                    .orElse("status " + reply.status());
        } catch (RuntimeException e) {
            return e.toString();
        }
    }

    private static BufferedReader open(String url, Map<String, String> headers) throws IOException {
        URLConnection http = URI.create(url).toURL().openConnection(java.net.Proxy.NO_PROXY);
        http.setReadTimeout((int) Patience.LIMIT.toMillis());
        http.setRequestProperty("Accept", "text/event-stream");
        headers.forEach(http::setRequestProperty);
        return new BufferedReader(new InputStreamReader(http.getInputStream(), StandardCharsets.UTF_8));
    }

    private static void readUntil(BufferedReader stream, String text, List<String> lines) throws IOException {
        String line;
        do {
            line = stream.readLine();
            assertThat(line).as("a line with %s after %s", text, lines).isNotNull();
            lines.add(line);
        } while (!line.contains(text));
    }

    private static Stream<String> ids(List<String> lines) {
        return lines.stream().filter(line -> line.startsWith("id: ")).map(line -> line.substring("id: ".length()));
    }
}
