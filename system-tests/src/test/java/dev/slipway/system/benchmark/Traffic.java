package dev.slipway.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Patience;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Deploys a changed plan to one environment after the other, as fast as the deployments end. Each but an environment's
 * first replaces an instance. It learns of their ends from the public topic.
 */
final class Traffic {

    private static final String PREFIX = "app-";
    private static final int CLIENTS = 32;
    private static final int IN_FLIGHT = Integer.getInteger("benchmark.in-flight", 500);

    private volatile List<Api> gateways;
    private final Consumer<Deployment> onAccepted;
    private final BlockingQueue<String> idle = new LinkedBlockingQueue<>();
    private final Semaphore room;
    private final AtomicInteger releases = new AtomicInteger();

    // Guarded by this.
    private final List<Ending> endings = new ArrayList<>();

    /** @param seenAt by {@link System#nanoTime} */
    record Ending(String id, String environment, DeploymentState state, long seenAt, long millis) {}

    Traffic(List<Api> gateways, Bus bus, int environments) {
        this(gateways, bus, environments, deployment -> {});
    }

    Traffic(List<Api> gateways, Bus bus, int environments, Consumer<Deployment> onAccepted) {
        this.gateways = gateways;
        this.onAccepted = onAccepted;
        room = new Semaphore(Math.min(IN_FLIGHT, environments));
        IntStream.range(0, environments).forEach(number -> idle.add(PREFIX + number));
        bus.follow(Topics.DEPLOYMENT_STATUS, (id, status) -> note(status));
    }

    /** For the deployments from now on. Not while some are being submitted. */
    void useGateways(List<Api> others) {
        gateways = others;
    }

    /** Returns once that many have succeeded in all, with those that this call added, in the order of their ends. */
    List<Ending> deployUntil(int total) {
        int before = endings().size();
        Clients.run(CLIENTS, total - before, job -> onAccepted.accept(submit()));
        List<Ending> added = endings().subList(before, total);
        assertThat(added).allMatch(ending -> ending.state() == DeploymentState.SUCCEEDED);
        return added;
    }

    Deployment submit() {
        try {
            assertThat(room.tryAcquire(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS))
                    .as("a deployment ends")
                    .isTrue();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        int release = releases.incrementAndGet();
        Map<String, String> variables = Map.of("RELEASE", Integer.toString(release));
        return SlipwayContender.submit(
                gateways.get(release % gateways.size()), idle.remove(), SimulatedFleet.SERVICE.with("env", variables));
    }

    /** Waits for those that have been submitted. */
    List<Ending> endings() {
        Patience.await("the deployments end").until(() -> count() >= releases.get());
        synchronized (this) {
            return List.copyOf(endings);
        }
    }

    private synchronized int count() {
        return endings.size();
    }

    private synchronized void note(@Nullable DeploymentStatus status) {
        if (status != null
                && status.getFinishedAt() != null
                && status.getEnvironment().startsWith(PREFIX)) {
            endings.add(new Ending(
                    status.getId(),
                    status.getEnvironment(),
                    status.getState(),
                    System.nanoTime(),
                    System.currentTimeMillis() - status.getCreatedAt().toEpochMilli()));
            idle.add(status.getEnvironment());
            room.release();
        }
    }
}
