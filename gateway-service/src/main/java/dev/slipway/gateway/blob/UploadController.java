package dev.slipway.gateway.blob;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.body.BodyRoute;
import dev.slipway.gateway.body.BodySink;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RestController;

/** An upload is checked before its first byte, so a token that expires during a long one does not undo it. */
@Tag(name = "Blobs")
@RestController
final class UploadController implements BodyRoute {

    private final Blobs blobs;
    private final BlobRights rights;

    UploadController(Blobs blobs, BlobRights rights) {
        this.blobs = blobs;
        this.rights = rights;
    }

    @Override
    public BodySink openBody(HttpServletRequest request) {
        Caller caller = Caller.of(request);
        rights.requireMayUpload(caller);
        Blobs.digest(BodyRoute.pathVariable(request, "hex"));
        try {
            return blobs.begin(caller, request.getContentLengthLong());
        } catch (IOException e) {
            throw Bodies.cannotStore(e);
        }
    }

    @Operation(summary = "Upload a blob")
    @RequestBody(
            required = true,
            content = @Content(mediaType = "*/*", schema = @Schema(type = "string", format = "binary")))
    @ApiResponse(responseCode = "201", description = "It is new to the caller")
    @ApiResponse(responseCode = "200", description = "It was there already")
    @PutMapping(path = BlobController.BLOB, produces = APPLICATION_JSON_VALUE)
    ResponseEntity<BlobJson> uploadBlob(@PathVariable String hex, HttpServletRequest request) {
        String digest = Blobs.digest(hex);
        Caller caller = Caller.of(request);
        HttpStatus status = rights.keepFor(caller, digest) ? HttpStatus.OK : HttpStatus.CREATED;
        try (Upload upload = Bodies.sink(request, Upload.class)) {
            long size = upload.commit(digest);
            rights.uploaded(caller, digest);
            return ResponseEntity.status(status).body(new BlobJson("sha256:" + digest, size));
        } catch (IOException e) {
            throw Bodies.cannotStore(e);
        }
    }
}
