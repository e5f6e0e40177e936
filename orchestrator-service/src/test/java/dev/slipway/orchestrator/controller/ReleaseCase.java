package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.behind;
import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.service;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Canary;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.plan.Wave;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.Awaiting;
import dev.slipway.schemas.status.DeploymentStatus;
import java.util.List;
import java.util.stream.IntStream;

/** What the tests of checkpoints share. */
abstract class ReleaseCase {
    static final int PORT = 8080;

    World world = new World(1, "a");

    static Workload.Builder web(int build) {
        return behind(PORT, service("web", build));
    }

    static Update update(Canary canary, Wave... waves) {
        return new Update(null, 0L, 0L, 30_000L, canary, List.of(waves), 0, 0);
    }

    DeploymentStatus awaiting(Awaiting what, String id) {
        world.runUntil(() -> world.deployment(id).getAwaiting() == what);
        return world.deployment(id);
    }

    /** The build of each process, sorted. */
    List<Integer> builds(String workload) {
        return world.processes(workload).stream()
                .map(work -> IntStream.range(0, 10)
                        .filter(build -> digest(build).equals(work.sha256))
                        .findFirst()
                        .orElseThrow())
                .sorted()
                .toList();
    }
}
