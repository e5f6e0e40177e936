package dev.slipway.gateway.tunnel;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.access.Quota;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Limit;
import dev.slipway.gateway.http.Upgrades;
import dev.slipway.gateway.keys.InstallationKey;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.NodeKeys;
import dev.slipway.gateway.view.Nodes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.status.Stage;
import dev.slipway.trust.tunnel.Frame;
import dev.slipway.trust.tunnel.Pipe;
import dev.slipway.trust.tunnel.Tunnel;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Runs")
@RestController
@ApiResponse(responseCode = "101", description = "A WebSocket, with the frames that docs/protocol.md describes")
final class TunnelController {
    private static final Logger log = LoggerFactory.getLogger(TunnelController.class);
    private static final String WORKLOAD = "/v1/environments/{environment}/workloads/{workload}";

    private final Environments environments;
    private final Nodes nodes;
    private final NodeKeys linked;
    private final Requests requests;
    private final Exchange exchange;
    private final InstallationKey key;
    private final @Nullable String peerUrl;
    private final Quota quota;

    TunnelController(
            Environments environments,
            Nodes nodes,
            NodeKeys linked,
            Requests requests,
            Exchange exchange,
            InstallationKey key,
            GatewaySettings settings) {
        this.environments = environments;
        this.nodes = nodes;
        this.linked = linked;
        this.requests = requests;
        this.exchange = exchange;
        this.key = key;
        peerUrl = Optional.ofNullable(settings.peerUrl())
                .map(url -> url.toString().replaceFirst("/+$", ""))
                .orElse(null);
        quota = new Quota(
                "commands and forwarded connections",
                new Quota.Bound(Limit.TUNNELS, settings.limits().tunnels()),
                new Quota.Bound(Limit.TUNNELS_PER_TOKEN, settings.limits().tunnelsPerToken()));
    }

    @Operation(summary = "Run a command beside a running instance")
    @GetMapping(WORKLOAD + "/exec")
    void exec(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String workload,
            @RequestParam(required = false) @Nullable Integer replica,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        caller.require(Permission.DEPLOY, environment);
        for (Workload deployed : environments.deployed(environment)) {
            if (deployed.getName().equals(workload)
                    && (deployed.getType() == WorkloadType.VM || deployed.getType() == WorkloadType.HEAT)) {
                throw ApiException.conflict("%s is a %s, in which no command can be run. Forward its SSH port instead."
                        .formatted(workload, deployed.getType() == WorkloadType.VM ? "VM" : "stack"));
            }
        }
        open(
                caller,
                environment,
                running(environment, workload, replica),
                Set.of(Frame.Kind.EXEC, Frame.Kind.EXEC_IN_TERMINAL),
                request,
                response);
    }

    @Operation(summary = "Carry one connection to a port of a running instance")
    @GetMapping(WORKLOAD + "/forward")
    void forward(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String workload,
            @RequestParam(required = false) @Nullable Integer replica,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        caller.require(Permission.DEPLOY, environment);
        open(
                caller,
                environment,
                running(environment, workload, replica),
                Set.of(Frame.Kind.FORWARD),
                request,
                response);
    }

    @Operation(summary = "For nodes: answer a call")
    @GetMapping("/v1/tunnels/{signed}")
    void answerCall(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String signed,
            @RequestParam(defaultValue = "false") boolean passedOn,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, InterruptedException {
        if (caller.role() != Permission.NODE) {
            throw ApiException.forbidden("This needs the node credential.");
        }
        Ticket ticket = Ticket.verify(signed, key)
                .filter(found -> caller.isLinkedNode()
                        ? caller.subject().equals(found.node())
                        : linked.validOf(found.node()).isEmpty())
                .filter(found -> !passedOn || exchange.isWaitingFor(found))
                .orElseThrow(() -> ApiException.notFound("Nobody is waiting for this node with that ticket."));
        ServerPipe node = upgrade(request, response);
        if (exchange.isWaitingFor(ticket)) {
            exchange.answer(ticket, node);
            return;
        }
        String path = request.getRequestURI();
        String authorization = request.getHeader(HttpHeaders.AUTHORIZATION);
        Tunnel.inBackground(() -> {
            try (node;
                    Pipe peer = exchange.passOn(ticket, path, authorization)) {
                new Splice(node).joinUntilForbidden(peer, caller.valid());
            } catch (ApiException e) {
                log.warn("A call cannot be passed on: {}", e.getMessage());
            }
        });
    }

    private void open(
            Caller caller,
            String environment,
            InstanceStatus instance,
            Set<Frame.Kind> kinds,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        Submission submission = requests.begin(caller, request, new byte[0])
                .part(UUID.randomUUID().toString());
        var call = new Exchange.Call(
                caller,
                submission,
                submission
                        .request(RequestKind.CALL, environment)
                        .setWorkloadName(instance.getWorkload())
                        .setGeneration(instance.getGeneration()),
                new Ticket(submission.id(), requireNonNull(instance.getNode()), ownUrl(request)),
                kinds);
        Quota.Place place = quota.take(caller);
        try {
            ServerPipe client = upgrade(request, response);
            Tunnel.inBackground(() -> {
                try (place;
                        client) {
                    exchange.serve(call, client);
                }
            });
        } catch (IOException | RuntimeException e) {
            place.close();
            throw e;
        }
    }

    private static ServerPipe upgrade(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (!Upgrades.isAskedFor(request)) {
            throw new ApiException(HttpStatus.UPGRADE_REQUIRED, Upgrades.EXPECTED);
        }
        var pipe = new ServerPipe();
        Upgrades.to(pipe, request, response);
        return pipe;
    }

    /** By default the address at which the load balancer has reached this gateway, since the others are likely to as well. */
    private String ownUrl(HttpServletRequest request) {
        String host = request.getLocalAddr().replaceFirst("%.*", "");
        return peerUrl != null
                ? peerUrl
                : (request.isSecure() ? "https://" : "http://") + (host.contains(":") ? "[" + host + "]" : host) + ":"
                        + request.getLocalPort();
    }

    /** One that serves, if there is a choice. */
    private InstanceStatus running(String environment, String workload, @Nullable Integer replica) {
        List<InstanceStatus> instances = environments.get(environment).getStatus().getInstances().stream()
                .filter(each ->
                        each.getWorkload().equals(workload) && (replica == null || replica == each.getReplica()))
                .toList();
        if (instances.isEmpty()) {
            environments.deployed(environment, workload);
        }
        String name = replica == null ? workload : workload + "/" + replica;
        InstanceStatus instance = instances.stream()
                .filter(each -> each.getStage() == Stage.RUNNING)
                .min(Comparator.comparing((InstanceStatus each) -> each.getHealthy() == null)
                        .thenComparing(each -> !each.getServing()))
                .orElseThrow(() -> ApiException.conflict(name + " is not running"
                        + instances.stream()
                                .findFirst()
                                .map(first -> ", but " + first.getStage() + ".")
                                .orElse(": there is no such instance now.")));
        NodeStatus node = nodes.find(requireNonNull(instance.getNode()))
                .filter(found -> found.getState() != NodeState.LOST)
                .orElseThrow(() ->
                        ApiException.conflict("%s is on node %s, which is lost.".formatted(name, instance.getNode())));
        if (node.getAddress() == null) {
            throw ApiException.conflict(
                    "%s is on node %s, which has a worker of 0.1.0. Upgrade that first.".formatted(name, node.getId()));
        }
        return instance;
    }
}
