package dev.slipway.gateway.delta;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.delta.Jobs;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.blob.Blobs;
import dev.slipway.gateway.blob.Download;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.view.VersionView;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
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

/** Gives a version's artifacts to whoever may deploy to its environment, and so could get at them anyway. */
@Tag(name = "Environments")
@RestController
@RequestMapping("/v1/environments/{environment}/versions/{version}/artifacts")
final class BundleController implements AutoCloseable {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(2);

    private final Environments environments;
    private final Originals originals;
    private final Jobs<BundleContents.BundleJson> jobs = new Jobs<>("gateway-bundles", 2);

    BundleController(Environments environments, Originals originals) {
        this.environments = environments;
        this.originals = originals;
    }

    @Operation(summary = "Have the gateway gather a version's artifacts, and list them")
    @ApiResponse(responseCode = "200", description = "It has them all")
    @ApiResponse(responseCode = "202", description = "It is still fetching some", content = @Content)
    @GetMapping(produces = APPLICATION_JSON_VALUE)
    CompletableFuture<ResponseEntity<BundleContents.BundleJson>> listArtifacts(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable long version,
            @RequestParam(defaultValue = "linux/amd64") String platform) {
        VersionView found = versionFor(caller, environment, version);
        if (!platform.matches("[a-z]{1,20}/[a-z0-9]{1,20}")) {
            throw ApiException.badParameter(
                    "platform", "expected one such as linux/arm64 and found '" + platform + "'");
        }
        return jobs.ask(
                        List.of(environment, version, platform),
                        () -> new BundleContents(originals, platform).gather(environment, found))
                .thenApply(ResponseEntity::ok)
                .completeOnTimeout(ResponseEntity.accepted().build(), LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(failure -> {
                    throw ApiException.conflict(
                            "Expected to gather the artifacts, and found " + Deltas.reasonOf(failure) + ".");
                });
    }

    @Operation(summary = "Download one of the artifacts that have been gathered, or a range of it")
    @GetMapping("/sha256:{hex}")
    ResponseEntity<Resource> downloadArtifact(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable long version,
            @PathVariable String hex,
            @RequestHeader(name = HttpHeaders.RANGE, defaultValue = "") String range,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        VersionView found = versionFor(caller, environment, version);
        String digest = Blobs.digest(hex);
        Path file = found.getPlan().getWorkloads().stream()
                .flatMap(workload -> Stream.ofNullable(workload.getArtifact()))
                .flatMap(artifact -> Piece.whole(environment, artifact).stream())
                .flatMap(whole -> whole.partWith(digest).stream())
                .flatMap(piece -> originals.find(piece).stream())
                .findFirst()
                .orElseThrow(() ->
                        ApiException.notFound("The gateway has not gathered sha256:" + digest + " for this version."))
                .file();
        return new Download(file).answer(range, request, response);
    }

    @Override
    public void close() {
        jobs.close();
    }

    private VersionView versionFor(Caller caller, String environment, long version) {
        caller.require(Permission.DEPLOY, environment);
        environments.requireKnown(environment);
        return environments
                .version(environment, version)
                .orElseThrow(() ->
                        ApiException.notFound("The environment " + environment + " has no version " + version + "."));
    }
}
