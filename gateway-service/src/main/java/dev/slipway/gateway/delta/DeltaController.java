package dev.slipway.gateway.delta;

import static java.util.Objects.requireNonNull;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.delta.DeltaException;
import dev.slipway.delta.DeltaStore;
import dev.slipway.delta.Offer;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.assignment.AssignmentCopy;
import dev.slipway.gateway.blob.Blobs;
import dev.slipway.gateway.blob.Download;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.topic.AssignmentKey;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A node gets a delta only to what one of its instances needs, and only from what its own workloads in that environment have had. */
@Tag(name = "Blobs")
@RestController
@RequestMapping("/v1/deltas")
final class DeltaController {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);
    private static final int VERSIONS_SEARCHED = 50;

    private final AssignmentCopy assignments;
    private final Environments environments;
    private final Deltas deltas;
    private final DeltaStore store;
    private final Originals originals;
    private final Hubs hubs;
    private final Savings savings;

    DeltaController(
            AssignmentCopy assignments,
            Environments environments,
            Deltas deltas,
            DeltaStore store,
            Originals originals,
            Hubs hubs,
            Savings savings) {
        this.assignments = assignments;
        this.environments = environments;
        this.deltas = deltas;
        this.store = store;
        this.originals = originals;
        this.hubs = hubs;
        this.savings = savings;
    }

    @Operation(summary = "For nodes: ask for a delta to an instance's artifact, from one of up to three earlier ones")
    @ApiResponse(responseCode = "200", description = "It is ready")
    @ApiResponse(responseCode = "202", description = "It is being made", content = @Content)
    @GetMapping(produces = APPLICATION_JSON_VALUE)
    CompletableFuture<ResponseEntity<Offer>> askForDelta(
            @AuthenticationPrincipal Caller caller,
            @RequestParam String assignment,
            @RequestParam long generation,
            @RequestParam(required = false) @Nullable String to,
            @RequestParam(required = false) @Nullable String fingerprint,
            @RequestParam String from,
            @RequestParam(required = false) @Nullable String repository,
            @RequestParam(defaultValue = "false") boolean wait) {
        requireNode(caller);
        List<String> bases = List.of(from.split(",", -1));
        if ((to == null) == (fingerprint == null)
                || bases.size() > Offer.MOST_BASES
                || !Stream.concat(Stream.of(to == null ? fingerprint : to), bases.stream())
                        .allMatch(Blobs::isDigest)) {
            throw ApiException.badParameter(
                    "digest", "expected one in 'to' or 'fingerprint' and up to three in 'from', each of 64 hex digits");
        }
        Artifact artifact = artifactFor(caller, assignment, generation);
        String environment = AssignmentKey.parse(assignment).environment();
        Piece target = (to == null
                        ? unpinned(environment, artifact, requireNonNull(fingerprint))
                        : pinned(caller, environment, artifact, to, repository))
                .orElseThrow(DeltaController::notAssigned);
        return deltas.ask(target, basesOf(target, bases, assignment), bases, wait ? LONGEST_WAIT : Duration.ZERO)
                .handle((offer, failure) -> {
                    if (failure != null) {
                        throw ApiException.notFound("It found " + Deltas.reasonOf(failure) + ".");
                    }
                    offer.ifPresent(savings::offered);
                    return offer.map(ResponseEntity::ok)
                            .orElseGet(() -> ResponseEntity.accepted().build());
                });
    }

    /** Its digest is told to nobody but the nodes that may have it, and cannot be worked out without both files. */
    @Operation(summary = "For nodes: download a delta, or a range of it")
    @GetMapping("/sha256:{hex}")
    ResponseEntity<Resource> downloadDelta(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String hex,
            @RequestHeader(name = HttpHeaders.RANGE, defaultValue = "") String range,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        requireNode(caller);
        Path file = Optional.of(hex)
                .filter(Blobs::isDigest)
                .flatMap(store::file)
                .orElseThrow(() -> ApiException.notFound("There is no such delta."));
        return new Download(file).answer(range, request, response);
    }

    /** Nodes that have had only its content from a delta cannot pass it on, and a confirmed pin needs no hub. */
    @Operation(summary = "For nodes: download the gateway's copy of an instance's artifact, or a range of it")
    @GetMapping("/copies/sha256:{hex}")
    ResponseEntity<Resource> downloadCopy(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String hex,
            @RequestParam String assignment,
            @RequestParam long generation,
            @RequestHeader(name = HttpHeaders.RANGE, defaultValue = "") String range,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        requireNode(caller);
        Artifact artifact = artifactFor(caller, assignment, generation);
        Path file = Piece.whole(AssignmentKey.parse(assignment).environment(), artifact)
                .filter(Piece::isConfirmed)
                .flatMap(whole -> whole.partWith(Blobs.digest(hex)))
                .flatMap(originals::find)
                .orElseThrow(() -> ApiException.notFound("The gateway has no such copy."))
                .file();
        return new Download(file).answer(range, request, response);
    }

    private Artifact artifactFor(Caller caller, String assignment, long generation) {
        Supplier<Optional<Artifact>> assigned = () ->
                artifactsOf(assignment, each -> each.getNumber() == generation).findFirst();
        if (!AssignmentKey.isValid(assignment)
                || (caller.isLinkedNode()
                        && !AssignmentKey.parse(assignment).node().equals(caller.subject()))
                || !assignments.holds(() -> assigned.get().isPresent())) {
            throw notAssigned();
        }
        return assigned.get().orElseThrow(DeltaController::notAssigned);
    }

    private static Optional<Piece> unpinned(String environment, Artifact artifact, String fingerprint) {
        return Optional.of(new Piece(environment, artifact, Piece.Kind.UNPINNED, fingerprint))
                .filter(piece -> piece.source().getKind() == SourceKind.URL
                        && piece.source().getSha256() == null);
    }

    private Optional<Piece> pinned(
            Caller caller, String environment, Artifact artifact, String to, @Nullable String repository) {
        if (artifact.getSource().getKind() == SourceKind.IMAGE) {
            return Optional.of(requireIn(repository, new Piece(environment, artifact, Piece.Kind.LAYER, to)));
        } else if (Sources.isBuilt(artifact.getSource()) && !caller.isLinkedNode() && repository == null) {
            // It has heard of the build from a claim, and may read any blob. But a layer's digest is a Dockerfile's
            // word.
            return Optional.of(new Piece(environment, artifact, Piece.Kind.BLOB, to));
        }
        return Piece.allOf(environment, artifact)
                .filter(piece -> piece.id().equals(to))
                .findFirst();
    }

    private Piece requireIn(@Nullable String repository, Piece layer) {
        try {
            if (hubs.repositoryAddressOf(layer).equals(repository)) {
                return layer;
            }
            throw new DeltaException("other settings under slipway.node.registries than the node has");
        } catch (DeltaException e) {
            throw ApiException.notFound("It found " + e.getMessage() + ".");
        }
    }

    private List<Piece> basesOf(Piece target, List<String> digests, String assignment) {
        if (target.kind() == Piece.Kind.LAYER) {
            return digests.stream()
                    .map(digest -> target.with(Piece.Kind.LAYER, digest))
                    .toList();
        }
        Set<String> own = assignments.of(AssignmentKey.parse(assignment).node()).stream()
                .filter(each -> each.getEnvironment().equals(target.environment()))
                .map(Assignment::getWorkload)
                .collect(Collectors.toSet());
        Stream<Artifact> deployed =
                environments.versions(target.environment(), new Paging(VERSIONS_SEARCHED, "")).items().stream()
                        .flatMap(version -> version.getPlan().getWorkloads().stream())
                        .filter(workload -> own.contains(workload.getName()))
                        .flatMap(workload -> Stream.ofNullable(workload.getArtifact()));
        List<Piece> known = Stream.concat(deployed, artifactsOf(assignment, any -> true))
                .flatMap(artifact -> Piece.allOf(target.environment(), artifact))
                .toList();
        return digests.stream()
                .flatMap(digest -> known.stream()
                        .filter(piece -> piece.id().equals(digest))
                        .limit(1))
                .toList();
    }

    private Stream<Artifact> artifactsOf(String assignment, Predicate<Generation> which) {
        return assignments.find(assignment).stream()
                .flatMap(found -> found.getGenerations().stream())
                .filter(which)
                .flatMap(generation ->
                        Stream.ofNullable(generation.getDefinition().getArtifact()));
    }

    private static void requireNode(Caller caller) {
        if (caller.role() != Permission.NODE) {
            throw ApiException.forbidden("This needs a node's credential.");
        }
    }

    private static ApiException notAssigned() {
        return ApiException.notFound("The node is assigned no instance with that artifact.");
    }
}
