package dev.slipway.orchestrator.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.orchestrator.deployment.DeploymentQueue;
import dev.slipway.orchestrator.environment.Announcement;
import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Header;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Git;
import dev.slipway.orchestrator.plan.PinState;
import dev.slipway.orchestrator.plan.Source;
import dev.slipway.orchestrator.plan.SourceKind;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.schemas.plan.Sources;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Takes a commit that a poll has found as a hook's push is taken. The ref is then looked up anew, so a node's word chooses no
 * commit.
 */
record Polls(EnvironmentScope scope) {

    private static final String ACTOR = "git.poll";

    /** While a deployment is under way, it may bring that very commit. */
    void announce(Target inForce) {
        Header.Queue queue = scope.header().deployments();
        if (queue.active() != null || !queue.queue().isEmpty()) {
            return;
        }
        Map<String, String> before = scope.header().builds().polled();
        Map<String, String> seen = new TreeMap<>();
        for (Definition definition : inForce.definitions()) {
            Workload workload = definition.workload();
            Source source = workload.source().orElse(null);
            if (source == null || source.git() == null || workload.poll().isEmpty()) {
                continue;
            }
            String last = before.get(workload.name());
            String found = commitFoundFor(workload).orElse(last);
            if (found != null) {
                seen.put(workload.name(), found);
                // Each commit is tried once, so one that fails or has been rolled back does not return.
                if (!found.equals(last) && !found.equals(source.revision())) {
                    push(workload, source.git().ref(), found);
                }
            }
        }
        if (!seen.equals(before)) {
            scope.updateBuilds(builds -> builds.withPolled(seen));
        }
    }

    /** Only the word of the instance that has the poll now. */
    private Optional<String> commitFoundFor(Workload workload) {
        Environment environment = scope.environment();
        return environment.instances().stream()
                .filter(instance -> instance.isUp()
                        && instance.workload().equals(workload.name())
                        && instance.contact().briefed() != null)
                .filter(instance -> environment
                        .generationOf(instance)
                        .filter(generation -> generation.briefing().poll() != null)
                        .isPresent())
                .flatMap(instance ->
                        Optional.ofNullable(instance.report())
                                .map(report -> report.content().polledRevision())
                                .stream())
                .findFirst();
    }

    private void push(Workload workload, String ref, String commit) {
        String id = UUID.nameUUIDFromBytes(String.join(
                                "/",
                                scope.name(),
                                workload.name(),
                                commit,
                                scope.now().toString(),
                                String.valueOf(scope.header().deployments().lastDeploymentId()))
                        .getBytes(UTF_8))
                .toString();
        var moved = new Source(
                SourceKind.GIT,
                "",
                null,
                List.of(),
                "artifact",
                new Git(Sources.fullRefs(ref).get(0), List.of(), null),
                null,
                PinState.CONFIRMED,
                null);
        var request = new Input.Envelope(
                id, scope.name(), ACTOR, scope.now(), "Found " + ref + " at " + commit.substring(0, 12), null, null);
        new DeploymentQueue(scope)
                .accept(
                        request.deploymentOf(new Change.Announce(
                                new Announcement(workload.follow().orElseThrow(), moved, null, null, null))),
                        null);
    }
}
