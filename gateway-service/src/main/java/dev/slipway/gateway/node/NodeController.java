package dev.slipway.gateway.node;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.audit.Audit;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.stream.Streams;
import dev.slipway.gateway.token.TokenWriter;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.NodeKeys;
import dev.slipway.gateway.view.Nodes;
import dev.slipway.model.Fault;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.node.SignalKind;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.VolumeStatus;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.EnvironmentView;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Nodes")
@RestController
@RequestMapping(path = "/v1/nodes", produces = APPLICATION_JSON_VALUE)
final class NodeController {

    record DrainedNode(
            @JsonUnwrapped NodeJson node,
            List<Resident> moving,
            List<Resident> staying,
            List<VolumeMoves.Move> moves) {}

    record Resident(String environment, String workload, int replica) {}

    private static final Set<Stage> OVER = Set.of(Stage.COMPLETED, Stage.STOPPING, Stage.STOPPED, Stage.FAILED);

    private final Nodes nodes;
    private final NodeKeys keys;
    private final TokenWriter writer;
    private final Environments environments;
    private final Publisher publisher;
    private final Audit audit;
    private final Requests requests;
    private final VolumeMoves moves;
    private final Streams streams;
    private final Duration patience;

    NodeController(
            Nodes nodes,
            NodeKeys keys,
            TokenWriter writer,
            Environments environments,
            Publisher publisher,
            Audit audit,
            Requests requests,
            VolumeMoves moves,
            Streams streams,
            GatewaySettings settings) {
        this.audit = audit;
        this.requests = requests;
        this.moves = moves;
        this.nodes = nodes;
        this.keys = keys;
        this.writer = writer;
        this.environments = environments;
        this.publisher = publisher;
        this.streams = streams;
        this.patience = settings.waits().verdict();
    }

    @Operation(summary = "List nodes by ID")
    @GetMapping
    Page<NodeJson> listNodes(
            @AuthenticationPrincipal Caller caller,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.require(Permission.READ);
        return nodes.page(Paging.of(limit, cursor)).map(this::json);
    }

    @Operation(summary = "Read a node")
    @GetMapping("/{id}")
    NodeJson getNode(@AuthenticationPrincipal Caller caller, @PathVariable String id) {
        caller.require(Permission.READ);
        return json(node(id));
    }

    @Operation(
            summary =
                    "Move off a node what can move, and list what cannot. With `volumes`, each replica that has some gets a move")
    @PutMapping("/{id}/drain")
    CompletableFuture<DrainedNode> drainNode(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @RequestParam(defaultValue = "false") boolean volumes,
            HttpServletRequest http) {
        caller.requireAdminOfEverything();
        List<Resident> moving = new ArrayList<>();
        List<Resident> staying = new ArrayList<>();
        for (String environment : environments.names(name -> true)) {
            environments.get(environment).getStatus().getInstances().stream()
                    .filter(instance -> id.equals(instance.getNode()) && !OVER.contains(instance.getStage()))
                    .forEach(instance -> (instance.getMovable() ? moving : staying)
                            .add(new Resident(environment, instance.getWorkload(), instance.getReplica())));
        }
        CompletableFuture<Void> draining = signal(
                caller, signalTo(node(id).getId(), SignalKind.DRAIN), () -> node(id).getState() != NodeState.ONLINE);
        List<VolumeMoves.Move> started =
                volumes ? moves.startAll(id, requests.begin(caller, http, new byte[0])) : List.of();
        return draining.thenApply(done -> new DrainedNode(
                json(node(id)),
                moving.stream().distinct().toList(),
                staying.stream().distinct().toList(),
                started));
    }

    @Operation(summary = "Let a drained node take instances again")
    @DeleteMapping("/{id}/drain")
    CompletableFuture<NodeJson> undrainNode(@AuthenticationPrincipal Caller caller, @PathVariable String id) {
        caller.requireAdminOfEverything();
        return signal(
                        caller,
                        signalTo(node(id).getId(), SignalKind.UNDRAIN),
                        () -> node(id).getState() != NodeState.DRAINING)
                .thenApply(done -> json(node(id)));
    }

    @Operation(summary = "Revoke a linked node's key, which cuts it off from gateways, blobs and peers")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/{id}/credential")
    void revokeCredential(@AuthenticationPrincipal Caller caller, @PathVariable String id) {
        caller.requireAdminOfEverything();
        if (keys.of(id).isEmpty()) {
            throw ApiException.conflict("The node %s has no link, and so no key. Withdraw its Kafka principal instead."
                    .formatted(node(id).getId()));
        }
        keys.validOf(id).ifPresent(key -> writer.revokeNodeKey(key, caller));
    }

    @Operation(summary = "Forget a lost node, and revoke its key; one that has volumes only if they are abandoned")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/{id}")
    CompletableFuture<ResponseEntity<Void>> forgetNode(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @RequestParam(defaultValue = "false") boolean abandon) {
        caller.requireAdminOfEverything();
        List<Fault> volumes = volumesOn(id);
        // A volume that was not on this gateway's list outlasts its node, and can be abandoned afterwards.
        if (volumes.isEmpty() || nodes.find(id).isPresent()) {
            requireLost(node(id));
        }
        if (!volumes.isEmpty() && !abandon) {
            throw new ApiException(
                    HttpStatus.CONFLICT,
                    "%s has %s. Bring it back, or forget it with abandon, and instances start empty elsewhere."
                            .formatted(id, volumes.size() == 1 ? "a volume" : volumes.size() + " volumes"),
                    volumes);
        }
        // No list would show a key that outlasted its node.
        keys.validOf(id).ifPresent(key -> writer.revokeNodeKey(key, caller));
        return signal(
                        caller,
                        signalTo(id, SignalKind.FORGET).setAbandon(abandon),
                        () -> nodes.find(id).map(NodeController::requireLost).isEmpty())
                .thenApply(done -> ResponseEntity.noContent().build());
    }

    private List<Fault> volumesOn(String id) {
        return environments.names(name -> true).stream()
                .flatMap(name -> environments.find(name).stream())
                .map(EnvironmentView::getStatus)
                .flatMap(environment -> environment.getVolumes().stream()
                        .filter(volume -> volume.getNode().equals(id))
                        .map(volume -> describe(environment.getName(), volume)))
                .toList();
    }

    private static Fault describe(String environment, VolumeStatus volume) {
        return new Fault(
                environment + "/" + volume.getWorkload() + "/" + volume.getReplica() + "/" + volume.getName(),
                null,
                volume.getState() + (volume.getBytes() == null ? "" : ", " + volume.getBytes() + " bytes"));
    }

    private static NodeSignal.Builder signalTo(String id, SignalKind kind) {
        return NodeSignal.newBuilder().setKind(kind).setNode(id);
    }

    /** A signal gets no verdict, so its effect is waited for. */
    private CompletableFuture<Void> signal(Caller caller, NodeSignal.Builder signal, BooleanSupplier effect) {
        String id = signal.getNode();
        audit.note(
                caller.subject(),
                "node." + signal.getKind().name().toLowerCase(Locale.ROOT),
                id,
                signal.getAbandon() ? "with its volumes" : null);
        publisher.publish(Topics.HEARTBEATS, id, signal.build(), id);
        return streams.await(Subject.Kind.NODE.named(id), effect, patience).thenAccept(seen -> {
            if (!seen) {
                throw ApiException.outcomeUnknown(id, "The orchestrator has not answered.");
            }
        });
    }

    private NodeJson json(NodeStatus node) {
        return NodeJson.of(node, nodes.stateOf(node), keys.of(node.getId()));
    }

    private NodeStatus node(String id) {
        return nodes.find(id).orElseThrow(() -> ApiException.notFound("There is no node named " + id + "."));
    }

    private static NodeStatus requireLost(NodeStatus node) {
        if (node.getState() != NodeState.LOST) {
            throw ApiException.conflict(
                    "Only a LOST node can be forgotten, and %s is %s. Drain it and stop its worker first."
                            .formatted(node.getId(), node.getState()));
        }
        return node;
    }
}
