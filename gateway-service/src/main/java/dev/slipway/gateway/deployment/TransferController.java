package dev.slipway.gateway.deployment;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.blob.BlobRights;
import dev.slipway.gateway.blob.Blobs;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.JsonFields;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.Nodes;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.Transfer;
import dev.slipway.schemas.status.TransferKind;
import dev.slipway.schemas.status.VolumeState;
import dev.slipway.schemas.status.VolumeStatus;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The routes that copy a replica's data. Each makes a deployment, which stops the replica and starts it again. */
@Tag(name = "Volumes")
@RestController
@RequestMapping(path = "/v1/environments/{environment}/volumes/{workload}/{replica}", produces = APPLICATION_JSON_VALUE)
final class TransferController {
    /** @param replace needed unless the volume is MISSING */
    record NewImport(String sha256, @Nullable Boolean replace) {}

    private static final Pattern DIGEST = Pattern.compile("[0-9a-f]{64}");

    private final Environments environments;
    private final Nodes nodes;
    private final Blobs blobs;
    private final BlobRights rights;
    private final Requests requests;
    private final DeploymentAnswers answers;

    TransferController(
            Environments environments,
            Nodes nodes,
            Blobs blobs,
            BlobRights rights,
            Requests requests,
            DeploymentAnswers answers) {
        this.environments = environments;
        this.nodes = nodes;
        this.blobs = blobs;
        this.rights = rights;
        this.requests = requests;
        this.answers = answers;
    }

    @Operation(summary = "Pack a volume. The archive is then at `/v1/deployments/{id}/archive`")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/{name}/export")
    ResponseEntity<DeploymentJson> exportVolume(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String workload,
            @PathVariable int replica,
            @PathVariable String name,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return answers.start(
                caller,
                submission,
                () -> request(
                        submission, environment, of(TransferKind.EXPORT, find(environment, workload, replica, name))));
    }

    @Operation(summary = "Replace what a volume holds with an archive that has been uploaded as a blob")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = NewImport.class)))
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/{name}/import")
    ResponseEntity<DeploymentJson> importVolume(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String workload,
            @PathVariable int replica,
            @PathVariable String name,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        byte[] body = Bodies.read(http);
        Submission submission = requests.begin(caller, http, body);
        return answers.start(caller, submission, () -> {
            VolumeStatus volume = find(environment, workload, replica, name);
            var fields = new JsonFields(body, List.of("sha256", "replace"));
            String sha256 = fields.text("sha256", DIGEST, "64 lower-case hex digits");
            boolean replace = fields.flag("replace");
            if (!sha256.isEmpty() && !rights.keepFor(caller, sha256)) {
                fields.fault(
                        "sha256",
                        "the archive has not been uploaded for this token, or has expired; PUT it to /v1/blobs/sha256:"
                                + sha256);
            } else if (!sha256.isEmpty() && !blobs.isAnArchive(sha256)) {
                fields.fault("sha256", "expected a .tar.gz with something in it, and the upload is none");
            }
            fields.check();
            if (!replace && volume.getState() != VolumeState.MISSING) {
                throw ApiException.conflict(
                        "An import deletes all that the volume holds now. If that is meant, add --replace, or \"replace\": true.");
            }
            return request(
                    submission, environment, of(TransferKind.IMPORT, volume).setSha256(sha256));
        });
    }

    @Operation(summary = "Move a replica with all its volumes to the node `to`, or to one that has room")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/move")
    ResponseEntity<DeploymentJson> moveVolumes(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String workload,
            @PathVariable int replica,
            @RequestParam(required = false) @Nullable String to,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return answers.start(caller, submission, () -> {
            if (to != null && nodes.find(to).isEmpty()) {
                throw ApiException.notFound("There is no node named " + to + ".");
            }
            return request(
                    submission,
                    environment,
                    of(TransferKind.MOVE, find(environment, workload, replica, null))
                            .setVolume(null)
                            .setToNode(to));
        });
    }

    private static Transfer.Builder of(TransferKind kind, VolumeStatus volume) {
        return Transfer.newBuilder()
                .setKind(kind)
                .setWorkload(volume.getWorkload())
                .setReplica(volume.getReplica())
                .setVolume(volume.getName());
    }

    private static Request.Builder request(Submission submission, String environment, Transfer.Builder transfer) {
        return submission.request(RequestKind.TRANSFER, environment).setTransfer(transfer.build());
    }

    /** @param name null for any of the replica's */
    private VolumeStatus find(String environment, String workload, int replica, @Nullable String name) {
        return environments.get(environment).getStatus().getVolumes().stream()
                .filter(volume -> volume.getWorkload().equals(workload)
                        && volume.getReplica() == replica
                        && (name == null || name.equals(volume.getName())))
                .findFirst()
                .orElseThrow(() -> ApiException.notFound("%s has no volume %s/%d%s."
                        .formatted(environment, workload, replica, name == null ? "" : "/" + name)));
    }
}
