package dev.slipway.system;

import static dev.slipway.system.harness.Builds.MIB;
import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Containers from a real registry, on a worker of their own. */
@SystemTest
@Order(2)
class ContainersIT {

    @BeforeAll
    static void needsARegistryAndAnImage() {
        Tools.require(Registry.isInstalled(), "install docker-registry and busybox-static");
    }

    @Test
    void aContainerIsPulledAdoptedRolledBackCancelledAndPurged(Platform platform, Environment shop) throws Exception {
        try (var registry = new Registry();
                Worker worker = platform.join()) {
            JsonNode whyNot = platform.api().read("/v1/nodes/" + worker.id()).at("/unavailableTypes/container");
            Tools.require(whyNot.isMissingNode(), whyNot.asString(""));
            Files.writeString(
                    Files.createDirectories(worker.data().resolve("secrets/" + shop.name()))
                            .resolve("hub"),
                    Registry.LOGIN);
            var story = new Story(shop, worker, registry);
            try {
                story.pullsAndReachesItsDependency();
                story.isAdoptedAfterTheWorkerIsKilled();
                story.isCancelledInTheMiddleOfALayer();
                story.resumesAndIsRolledBackWhenTheUpdateFails();
                story.runsTheExample();
            } finally {
                shop.accepted(shop.api().delete(shop.path() + "?purge=true")).succeeds();
            }
            story.hasLeftNothingBehind();
        }
    }

    @Test
    void aPlanForANodeWithoutContainersIsRefusedWithTheReason(Platform platform, Environment shop) {
        try (Worker worker = platform.join("--slipway.node.allow-containers=false")) {
            Workload web = new Workload(
                            "web",
                            Map.of(
                                    "type",
                                    "container",
                                    "artifact",
                                    Map.of("image", shop.hub().url("/web").replace("http://", ""))))
                    .on(worker);

            assertThat(shop.api()
                            .post(shop.path() + "/deployments", Workload.plan(web))
                            .expect(422)
                            .text())
                    .contains("allow-containers=true");
        }
    }

    /** Each step begins where the last one ended, because a worker takes long to start. */
    private static final class Story {

        private static final int LARGE = 16 * MIB;

        private final Environment shop;
        private final Worker worker;
        private final Registry registry;
        private final Registry.Image first;
        private final Registry.Image large;
        private final Workload db;
        private String address = "";
        private long servedBeforeTheLarge;

        Story(Environment shop, Worker worker, Registry registry) throws IOException, InterruptedException {
            this.shop = shop;
            this.worker = worker;
            this.registry = registry;
            first = registry.push("1", "first", 0);
            large = registry.push("2", "second", LARGE);
            db = shop.app("db", "of-the-process");
        }

        void pullsAndReachesItsDependency() {
            Workload ask = container("ask", first)
                    .with("lifecycle", "job")
                    .with("dependsOn", List.of("db"))
                    .with("args", List.of("wget -q -O - http://${DB_HTTP_ADDRESS}/"));

            shop.deploy(db, web(first), ask);

            address = shop.address("web");
            assertThat(page("/")).isEqualTo("first");
            assertThat(shop.instances("web").get(0).path("sha256").asString()).isEqualTo(first.digest());
            await("the output arrives")
                    .untilAsserted(() -> assertThat(
                                    shop.api().get(shop.path() + "/logs").text())
                            .contains("of-the-process", "serving"));
        }

        void isAdoptedAfterTheWorkerIsKilled() {
            worker.kill();
            assertThat(page("/")).isEqualTo("first");
            worker.start();

            await("it is adopted")
                    .untilAsserted(() -> assertThat(shop.api()
                                    .get(shop.path() + "/logs?workload=web")
                                    .text())
                            .contains("Adopted"));
            assertThat(page("/data/starts")).hasLineCount(1);
        }

        void isCancelledInTheMiddleOfALayer() {
            servedBeforeTheLarge = registry.link().served();
            registry.link().slowAfter(servedBeforeTheLarge + LARGE / 2);
            Deployment update = shop.submit(db, web(large));
            await("half of the image shows as done")
                    .until(() -> update.read()
                            .path("instances")
                            .valueStream()
                            .map(instance -> instance.path("progress"))
                            .anyMatch(progress -> progress.path("bytes").asLong(0) > LARGE / 2
                                    && progress.path("totalBytes").asLong(0) > LARGE));

            update.cancel().expect(202);
            update.endsAs("CANCELLED");

            await("the registry sees the node leave")
                    .until(() -> registry.link().connections() == 0);
            assertThat(registry.link().served() - servedBeforeTheLarge).isLessThan(LARGE);
            assertThat(page("/data/starts")).hasLineCount(1);
        }

        void resumesAndIsRolledBackWhenTheUpdateFails() {
            registry.link().slowAfter(Long.MAX_VALUE);

            Deployment update = shop.submit(db, web(large).with("args", List.of("cat /www/index.html; echo; exit 17")));

            assertThat(update.failsWith("EXITED")).contains("17", "second");
            assertThat(update.read().path("rollback").asString()).isEqualTo("RESTORED");
            assertThat(registry.link().served() - servedBeforeTheLarge).isLessThan(LARGE * 5L / 4);
            address = shop.address("web");
            assertThat(page("/")).isEqualTo("first");
            assertThat(page("/data/starts")).hasLineCount(2);
        }

        void runsTheExample() throws IOException {
            String plan = Files.readString(Program.example("container.yaml"))
                    .replaceAll("image: .*", "auth: hub\n      image: " + first.name())
                    .replace("type: container", "type: container\n    node: " + worker.id())
                    .replace("environment: container", "environment: " + shop.name());

            shop.accepted(shop.api().post(shop.path() + "/deployments", plan)).succeeds();

            address = shop.address("web");
            assertThat(page("/")).isEqualTo("Hello from replica 0 on " + worker.id() + "\n");
        }

        void hasLeftNothingBehind() throws IOException {
            assertThat(Api.at(address).answers()).isFalse();
            assertThat(worker.data().resolve("podman")).doesNotExist();
            assertThat(worker.data().resolve("instances")).isEmptyDirectory();
            assertThat(worker.data().resolve("volumes")).isEmptyDirectory();
            assertThat(Files.readString(Path.of("/proc/mounts")))
                    .doesNotContain(worker.data().toString());
            assertThat(ProcessHandle.allProcesses()
                            .map(process -> process.info().commandLine().orElse("")))
                    .noneMatch(line ->
                            line.contains("slipway." + shop.name() + ".") || line.contains(worker.data() + "/podman"));
        }

        /** It has a volume, so the old version stops before the new one starts. */
        private Workload web(Registry.Image image) {
            return container("web", image)
                    .with(
                            "args",
                            List.of("trap exit TERM; echo serving | tee -a /www/data/starts; httpd -f -h /www & wait"))
                    .with("ports", Map.of("http", Map.of("target", 80)))
                    .with("health", Map.of("http", "/"))
                    .with("update", Map.of("grace", "0s"))
                    .with("volumes", Map.of("data", "/www/data"));
        }

        private Workload container(String name, Registry.Image image) {
            return new Workload(
                            name, Map.of("type", "container", "artifact", Map.of("image", image.name(), "auth", "hub")))
                    .on(worker);
        }

        private String page(String path) {
            return Api.at(address).get(path).expect(200).text();
        }
    }
}
