package dev.slipway.system;

import static dev.slipway.system.harness.Builds.KIB;
import static dev.slipway.system.harness.Builds.MIB;
import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Traces;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** WARs, on the Tomcat that comes in the archive. */
@SystemTest
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Order(3)
class WarsIT {

    @AutoClose
    private Worker worker;

    @BeforeAll
    void join(Platform platform) {
        worker = platform.join();
    }

    @Test
    void theExamplesJspIsServedThroughAKilledWorkerAndAFailedUpdateUntilItIsPurged(
            Platform platform, Environment shop, Hub hub) throws IOException {
        var traces = new Traces(worker, shop);
        Path examples = Program.copyOfExamples();
        Path plan = examples.resolve("war.yaml");
        Files.writeString(plan, "    node: " + worker.id() + "\n", StandardOpenOption.APPEND);
        String war = examples.resolve("greeter.war").toString();
        ToolProvider jar = ToolProvider.findFirst("jar").orElseThrow();
        assertThat(jar.run(System.out, System.err, "-cf", war, "-C", examples + "/war", "."))
                .isZero();

        platform.cli("deploy", plan, "-e", shop.name()).succeeded();

        assertThat(page(shop)).contains("Hello from a WAR, served by Apache Tomcat");
        List<Long> jvm = traces.processes("java");

        worker.kill();
        worker.start();

        await("the WAR is adopted")
                .until(() -> shop.api().get(shop.path() + "/logs").text().contains("Adopted"));
        assertThat(traces.processes("java")).hasSize(1).isEqualTo(jvm);

        Deployment update = shop.submit(greeter(hub.serve("greeter.war", Builds.war("<web-app><unclosed>", 0))));

        assertThat(update.failsWith("EXITED")).contains("did not start");
        assertThat(page(shop)).contains("Hello from a WAR");
        assertThat(traces.all()).isNotEmpty();

        shop.accepted(shop.api().delete(shop.path() + "?purge=true")).succeeds();

        assertThat(traces.all()).isEmpty();
    }

    @Test
    void aCancelInTheMiddleOfTheDownloadLeavesNothing(Environment shop, Hub hub) {
        HubFile file =
                hub.serve("greeter.war", Builds.war("<web-app/>", 16 * MIB)).throttledTo(8 * KIB);
        Deployment deployment = shop.submit(greeter(file));
        file.awaitServed(1);

        deployment.cancel().expect(202);

        deployment.endsAs("CANCELLED");
        assertThat(new Traces(worker, shop).all()).isEmpty();
        await("the hub sees the node leave").until(() -> file.connections() == 0);
        assertThat(file.timesServed()).isLessThan(1);
    }

    private Workload greeter(HubFile war) {
        return new Workload(
                        "greeter",
                        Map.of(
                                "artifact",
                                war.artifact(),
                                "ports",
                                Map.of("http", Map.of()),
                                "health",
                                Map.of("http", "/")))
                .on(worker);
    }

    private static String page(Environment shop) {
        return Api.at(shop.address("greeter")).get("/").expect(200).text();
    }
}
