package dev.slipway.gateway.delta;

import static java.util.Objects.requireNonNullElse;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.delta.Allowance;
import dev.slipway.delta.BoundedFolder;
import dev.slipway.delta.DeltaException;
import dev.slipway.delta.DeltaReader;
import dev.slipway.delta.DeltaStore;
import dev.slipway.delta.Outcome;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.blob.BlobJson;
import dev.slipway.gateway.blob.BlobRights;
import dev.slipway.gateway.blob.Blobs;
import dev.slipway.gateway.blob.Upload;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.body.BodyRoute;
import dev.slipway.gateway.body.BodySink;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.model.Fault;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/**
 * Takes a blob as a delta from one that the caller may name. It is always applied, also if the blob is there, since only that shows
 * that the caller has the content. Nodes then get the same delta.
 */
@Tag(name = "Blobs")
@RestController
final class DeltaUploadController implements BodyRoute {
    /** Within the minute for which the client waits for an answer. */
    private static final Duration LONGEST_APPLYING = Duration.ofSeconds(40);

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final Blobs blobs;
    private final BlobRights rights;
    private final DeltaStore store;
    private final BoundedFolder folder;
    private final Allowance.Disk disk;
    private final Savings savings;
    private final Semaphore turns = new Semaphore(2, true);

    DeltaUploadController(
            Blobs blobs,
            BlobRights rights,
            DeltaStore store,
            BoundedFolder folder,
            Allowance.Disk disk,
            Savings savings) {
        this.blobs = blobs;
        this.rights = rights;
        this.store = store;
        this.folder = folder;
        this.disk = disk;
        this.savings = savings;
    }

    @Override
    public BodySink openBody(HttpServletRequest request) {
        Caller caller = Caller.of(request);
        caller.require(Permission.ANNOUNCE);
        Blobs.digest(BodyRoute.pathVariable(request, "hex"));
        baseFor(caller, requireNonNullElse(request.getParameter("base"), ""));
        try {
            return blobs.begin(caller, request.getContentLengthLong());
        } catch (IOException e) {
            throw Bodies.cannotStore(e);
        }
    }

    @Operation(summary = "Upload a blob as a delta from another")
    @RequestBody(
            required = true,
            content = @Content(mediaType = "*/*", schema = @Schema(type = "string", format = "binary")))
    @ResponseStatus(HttpStatus.CREATED)
    @PutMapping(path = "/v1/blobs/sha256:{hex}/delta", produces = APPLICATION_JSON_VALUE)
    BlobJson uploadDelta(@PathVariable String hex, @RequestParam String base, HttpServletRequest request)
            throws InterruptedException {
        Caller caller = Caller.of(request);
        try {
            Path delta = folder.draft();
            try {
                try (Upload body = Bodies.sink(request, Upload.class)) {
                    body.moveTo(delta);
                }
                return applyInTurn(caller, baseFor(caller, base), delta, Blobs.digest(hex));
            } finally {
                Files.deleteIfExists(delta);
            }
        } catch (DeltaException e) {
            throw ApiException.invalid(
                    "upload", List.of(new Fault("body", null, "expected a delta and found " + e.getMessage())));
        } catch (IOException e) {
            throw Bodies.cannotStore(e);
        }
    }

    private BlobJson applyInTurn(Caller caller, DeltaStore.Known base, Path delta, String digest)
            throws IOException, InterruptedException {
        Outcome outcome = DeltaReader.outcomeOf(delta);
        if (!outcome.exact() || !outcome.sha256().equals(digest) || outcome.size() < 0) {
            throw new DeltaException("one for another file");
        } else if (!turns.tryAcquire(LONGEST_WAIT.toSeconds(), TimeUnit.SECONDS)) {
            throw ApiException.unavailable("The gateway is busy with other deltas. Nothing was changed.");
        }
        try (Upload blob = blobs.begin(caller, outcome.size())) {
            DeltaReader.apply(
                    base.file(),
                    delta,
                    blob.asStream(),
                    new Allowance(folder.path(), disk, LONGEST_APPLYING, Files.size(base.file()) + outcome.size()));
            blob.commit(digest);
        } finally {
            turns.release();
        }
        rights.uploaded(caller, digest);
        savings.uploaded(Files.size(delta), outcome.size());
        if (store.find(base.sha256(), digest).isEmpty() && Files.size(delta) < outcome.size()) {
            store.keep(delta, base.sha256(), digest, outcome.size());
        }
        return new BlobJson("sha256:" + digest, outcome.size());
    }

    private DeltaStore.Known baseFor(Caller caller, String base) {
        String digest = Blobs.digest(base);
        return blobs.find(digest)
                .filter(file -> rights.keepFor(caller, digest))
                .map(file -> new DeltaStore.Known(digest, file))
                .orElseThrow(() -> ApiException.notFound("There is no blob sha256:" + digest + "."));
    }
}
