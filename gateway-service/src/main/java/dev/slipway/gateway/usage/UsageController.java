package dev.slipway.gateway.usage;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.stream.Streams;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.Nodes;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Nodes")
@RestController
final class UsageController {
    /** @param silentNodes those that are not lost and have yet to report */
    @Schema(name = "Usage")
    record UsageJson(List<NodeUsageJson> nodes, List<InstanceUsageJson> instances, List<String> silentNodes) {}

    @Schema(name = "NodeUsage", description = "The disk that holds the node's data folder")
    record NodeUsageJson(String node, long diskBytes, long diskFreeBytes, Instant measuredAt) {}

    /** @param cpu in cores */
    @Schema(name = "InstanceUsage")
    record InstanceUsageJson(
            String environment,
            String workload,
            int replica,
            long generation,
            String node,
            double cpu,
            long memoryBytes) {}

    /** Enough for a linked node to hear the question and measure. */
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(4);

    private final Usages usages;
    private final Nodes nodes;
    private final Environments environments;
    private final Streams streams;

    UsageController(Usages usages, Nodes nodes, Environments environments, Streams streams) {
        this.usages = usages;
        this.nodes = nodes;
        this.environments = environments;
        this.streams = streams;
    }

    @Operation(
            summary =
                    "Read each instance's CPU and memory, and each node's disk. Linked nodes measure for 30 seconds afterwards")
    @GetMapping(path = "/v1/usage", produces = APPLICATION_JSON_VALUE)
    CompletableFuture<UsageJson> getUsage(
            @AuthenticationPrincipal Caller caller, @RequestParam(required = false) @Nullable String environment) {
        caller.require(Permission.READ);
        if (environment != null) {
            caller.require(Permission.READ, environment);
            environments.requireKnown(environment);
        }
        usages.ask();
        return streams.poll(caller, Usages.REPORTED, () -> silent().findAny().isEmpty(), FIRST_ANSWER)
                .thenApply(whole -> show(name ->
                        caller.sees(name) && isThere(name) && (environment == null || environment.equals(name))));
    }

    private UsageJson show(Predicate<String> wanted) {
        List<UsageProjection.Report> reports = usages.fresh();
        return new UsageJson(
                reports.stream()
                        .map(report -> new NodeUsageJson(
                                report.usage().getNode(),
                                report.usage().getDiskBytes(),
                                report.usage().getDiskFreeBytes(),
                                report.time()))
                        .toList(),
                reports.stream()
                        .map(UsageProjection.Report::usage)
                        .flatMap(usage -> usage.getInstances().stream()
                                .filter(each -> wanted.test(each.getEnvironment()))
                                .map(each -> new InstanceUsageJson(
                                        each.getEnvironment(),
                                        each.getWorkload(),
                                        each.getReplica(),
                                        each.getGeneration(),
                                        usage.getNode(),
                                        each.getCpu(),
                                        each.getMemoryBytes())))
                        .sorted(Comparator.comparing(InstanceUsageJson::environment)
                                .thenComparing(InstanceUsageJson::workload)
                                .thenComparing(InstanceUsageJson::replica))
                        .toList(),
                silent().toList());
    }

    /** A report outlasts a deletion by some seconds. */
    private boolean isThere(String environment) {
        return environments
                .find(environment)
                .filter(view -> view.getStatus().getStatus() != EnvironmentState.DELETED)
                .isPresent();
    }

    private Stream<String> silent() {
        Set<String> heard =
                usages.fresh().stream().map(report -> report.usage().getNode()).collect(Collectors.toSet());
        return nodes.all().stream()
                .filter(node -> node.getState() != NodeState.LOST)
                .map(NodeStatus::getId)
                .filter(id -> !heard.contains(id));
    }
}
