package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Kills {@code slipway up} again and again, while it works and while it starts. The profile {@code kills} does so at length. */
@SystemTest
@Order(2)
class KillsIT {

    private static final int KILLS = Integer.getInteger("kills.count", 4);
    private static final int ENVIRONMENTS = 12;

    /** The part of a start in which the broker recovers and the services first write. Before it the JVM only loads. */
    private static final double FIRST_WRITES = 0.2;

    private final Random dice = new Random();
    private final Path ledger = Program.newFolder("kills-ledger").resolve("ledger");

    /** By the number that its job writes into the ledger. */
    private final Map<String, Deployment> accepted = new ConcurrentHashMap<>();

    private int submitted;

    @Test
    @Timeout(value = 4, unit = TimeUnit.HOURS)
    void everyStartGetsReadyAndNothingThatWasAcceptedIsLost(Hub hub) throws IOException, InterruptedException {
        ScheduledExecutorService user = Executors.newSingleThreadScheduledExecutor();
        try (Platform platform = Platform.start("kills")) {
            Api api = platform.api();
            Environment shop = platform.newEnvironment(hub);
            shop.deploy(shop.app("web"));
            AppReport web = shop.ask("web");
            user.scheduleWithFixedDelay(() -> submit(api), 0, 300, TimeUnit.MILLISECONDS);

            killAndStart(platform, api);

            user.shutdown();
            assertThat(user.awaitTermination(3, TimeUnit.MINUTES)).isTrue();
            assertThat(accepted).isNotEmpty();
            accepted.values().forEach(Deployment::succeeds);
            List<String> ran = Files.readAllLines(ledger);
            assertThat(ran).doesNotHaveDuplicates().containsAll(accepted.keySet());
            assertThat(shop.ask("web")).as("the service that ran all along").isEqualTo(web);
            assertThat(api.read("/v1/dead-letters").required("items")).isEmpty();
            System.out.printf("All %d accepted deployments succeeded, and each job ran once%n", accepted.size());
        } finally {
            user.shutdownNow();
        }
    }

    private void killAndStart(Platform platform, Api api) throws InterruptedException {
        long startMillis = 0;
        int whileStarting = 0;
        for (int kills = 1; kills <= KILLS; kills++) {
            Thread.sleep(dice.nextInt(1_500));
            platform.kill();
            if (kills % 2 == 0 && kills < KILLS) {
                platform.launch();
                Thread.sleep((long) (startMillis * dice.nextDouble(FIRST_WRITES, 0.9)));
                platform.kill();
                kills++;
                whileStarting++;
            }
            long began = System.nanoTime();
            platform.start();
            await("it is ready")
                    .until(() -> api.get("/actuator/health/readiness").status() == 200);
            startMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
            System.out.printf(
                    "Ready after %d kills, %d of them while starting, in %d ms%n", kills, whileStarting, startMillis);
        }
    }

    private void submit(Api api) {
        String number = Integer.toString(++submitted);
        Workload job = Workload.script("job", "echo %s >> '%s'".formatted(number, ledger))
                .with("lifecycle", "job");
        try {
            Reply reply =
                    api.post("/v1/environments/e" + submitted % ENVIRONMENTS + "/deployments", Workload.plan(job));
            if (reply.status() == 202) {
                accepted.put(
                        number, new Deployment(api, reply.json().required("id").asString()));
            }
        } catch (RuntimeException killed) {
            // Without a 202 nothing was promised.
        }
    }
}
