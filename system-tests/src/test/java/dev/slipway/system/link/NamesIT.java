package dev.slipway.system.link;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Host;
import dev.slipway.system.harness.Lan;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Containers on two machines, one with each provider of networks. */
@Order(2)
class NamesIT {

    private static final Map<String, String> UNCACHED = Map.of("SLIPWAY_CACHE", "");

    private static final String PLAN = """
            environment: shop
            x-either: &either
              type: container
              artifact: {build: {path: app}}
              command: [/busybox, sh, -c, "/busybox httpd -p 5432 -h /; until /busybox wget -q -O - http://$OTHER:5432/name; do /busybox sleep 1; done; exec /busybox sleep 600"]
              expose: [5432]
            workloads:
              east: {<<: *either, node: local, links: [west], env: {OTHER: west}, files: {/name: "east answers\\n"}}
              west: {<<: *either, node: second, links: [east], env: {OTHER: east}, files: {/name: "west answers\\n"}}
            """;

    private final Path folder = Program.newFolder("names");
    private final Path data = folder.resolve("server");
    private Host server;

    @Test
    void theyReachEachOtherByNameAndAThirdMachineReachesNeither() throws Exception {
        Lan.requirePossible();
        Stream.of("podman", "pasta", "slirp4netns").forEach(Tools::find);
        Tools.require(Registry.isInstalled(), "install docker-registry and busybox-static");
        Path app = Files.createDirectory(folder.resolve("app"));
        Files.copy(Path.of("/bin/busybox"), app.resolve("busybox"));
        Files.createSymbolicLink(app.resolve("python"), Path.of("/usr/bin/python3"));
        Files.writeString(app.resolve("Dockerfile"), "FROM scratch\nCOPY busybox /\n");

        try (var lan = new Lan()) {
            server = lan.add();
            Host second = lan.add();
            Host stranger = lan.add();
            server.start(
                            UNCACHED,
                            "up",
                            "--data",
                            data,
                            "--expose",
                            "0.0.0.0:7443",
                            "--public-url",
                            "https://10.77.0.1:7443",
                            "--slipway.node.containers.network=pasta")
                    .awaitOutput("Slipway is ready");
            Matcher line = Pattern.compile("--join (\\S+) --invite (\\S+)")
                    .matcher(cli("nodes", "invite", "second").output());
            assertThat(line.find()).isTrue();
            second.start(
                            UNCACHED,
                            "node",
                            "--data",
                            folder.resolve("second"),
                            "--join",
                            line.group(1),
                            "--invite",
                            line.group(2),
                            "--slipway.node.containers.network=slirp4netns")
                    .awaitOutput("is online");
            try {
                cli("deploy", Files.writeString(folder.resolve("plan.yaml"), PLAN));

                await("each has heard the other")
                        .untilAsserted(() ->
                                assertThat(cli("logs", "shop").output()).contains("east answers", "west answers"));
                List<String> urls = cli("status", "shop", "--json")
                        .json()
                        .path("instances")
                        .valueStream()
                        .map(instance -> "http://"
                                + instance.path("addresses").path("5432/tcp").asString() + "/name")
                        .toList();
                assertThat(second.get(urls.get(0), "")).isEqualTo("east answers\n");
                assertThat(server.get(urls.get(1), "")).isEqualTo("west answers\n");
                assertThat(urls.parallelStream().map(url -> stranger.get(url, "")))
                        .containsExactly("", "");
            } finally {
                cli("destroy", "shop");
            }
        }
    }

    private Run cli(Object... arguments) {
        return server.start(Map.of("SLIPWAY_DATA", data.toString()), arguments)
                .awaitExit()
                .succeeded();
    }
}
