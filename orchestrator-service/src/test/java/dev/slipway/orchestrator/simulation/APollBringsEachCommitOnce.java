package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentStatus;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One instance of a workload polls, and a ref that stands still starts no second deployment for it. */
final class APollBringsEachCommitOnce extends Invariant {

    private final Set<String> seen = new HashSet<>();
    private final Map<Integer, Integer> sinceTheLastRequest = new HashMap<>();

    @Override
    void onRequest(Request request) {
        sinceTheLastRequest.clear();
    }

    @Override
    void onDeployment(DeploymentStatus deployment, World world) {
        if (!deployment.getActor().equals("git.poll")) {
            sinceTheLastRequest.clear();
        } else if (seen.add(deployment.getId())) {
            long polling = world.observed.current().getWorkloads().stream()
                    .filter(workload -> workload.getArtifact().getPollMillis() != null)
                    .count();
            require(
                    sinceTheLastRequest.merge(world.latestBuild, 1, Integer::sum) <= polling,
                    () -> "once more: " + deployment);
        }
    }

    @Override
    void atRest(World world) {
        List<String> polled = world.observed.wanted().stream()
                .filter(generation -> generation.getBriefing().getPoll() != null)
                .map(generation -> generation.getDefinition().getName())
                .toList();
        require(polled.size() == Set.copyOf(polled).size(), () -> "polled twice: " + polled);
    }
}
