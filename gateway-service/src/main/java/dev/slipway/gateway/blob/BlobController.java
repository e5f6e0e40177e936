package dev.slipway.gateway.blob;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.access.Quota;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Limit;
import dev.slipway.gateway.settings.GatewaySettings;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Blobs")
@RestController
@RequestMapping("/v1/blobs/sha256:{hex}")
final class BlobController {

    @Schema(name = "Blob")
    record BlobJson(String digest, long size) {}

    private static final Logger log = LoggerFactory.getLogger(BlobController.class);

    private final Blobs blobs;

    /** An upload keeps one of the web server's threads for as long as it takes. */
    private final Quota uploads;

    BlobController(Blobs blobs, GatewaySettings settings) {
        this.blobs = blobs;
        uploads = new Quota(
                "uploads at once",
                new Quota.Bound(Limit.UPLOADS, settings.limits().uploads()),
                new Quota.Bound(Limit.UPLOADS_PER_TOKEN, settings.limits().uploadsPerToken()));
    }

    @Operation(summary = "Upload a blob")
    @RequestBody(
            required = true,
            content = @Content(mediaType = "*/*", schema = @Schema(type = "string", format = "binary")))
    @ApiResponse(responseCode = "201", description = "It is new")
    @ApiResponse(responseCode = "200", description = "It was there already")
    @PutMapping(produces = APPLICATION_JSON_VALUE)
    ResponseEntity<BlobJson> uploadBlob(
            @AuthenticationPrincipal Caller caller, @PathVariable String hex, HttpServletRequest request) {
        requireNodeOr(Permission.ANNOUNCE, caller);
        String digest = digest(hex);
        HttpStatus status = blobs.keep(digest) ? HttpStatus.OK : HttpStatus.CREATED;
        try (Quota.Place unused = uploads.take(caller)) {
            long size = blobs.put(digest, request.getInputStream(), request.getContentLengthLong());
            return ResponseEntity.status(status).body(new BlobJson("sha256:" + digest, size));
        } catch (IOException e) {
            log.error("Could not store the blob {}", digest, e);
            // The message of a refusal is nothing but the path.
            String cause = e instanceof AccessDeniedException ? "it may not write to its blob-dir" : e.getMessage();
            throw new ApiException(HttpStatus.INSUFFICIENT_STORAGE, "The gateway could not store the blob: " + cause);
        }
    }

    @Operation(summary = "Ask whether a blob has been uploaded")
    @RequestMapping(method = RequestMethod.HEAD)
    ResponseEntity<Void> findBlob(@AuthenticationPrincipal Caller caller, @PathVariable String hex) throws IOException {
        requireNodeOr(Permission.ANNOUNCE, caller);
        blobs.keep(digest(hex));
        return download(hex).describe();
    }

    @Operation(summary = "Download a blob, or a range of it")
    @GetMapping
    ResponseEntity<Resource> downloadBlob(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String hex,
            @RequestHeader(name = HttpHeaders.RANGE, defaultValue = "") String range,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        // A blob belongs to no one environment, so a token that is limited to some reads none.
        if (caller.role() != Permission.NODE) {
            caller.requireAdminOfEverything();
        }
        return download(hex).answer(range, request, response);
    }

    private Download download(String hex) throws IOException {
        return new Download(blobs.find(digest(hex))
                .orElseThrow(() -> ApiException.notFound("There is no blob sha256:" + hex + ".")));
    }

    private static void requireNodeOr(Permission needed, Caller caller) {
        if (caller.role() != Permission.NODE) {
            caller.require(needed);
        }
    }

    private static String digest(String hex) {
        String digest = hex.toLowerCase(Locale.ROOT);
        if (!Blobs.isDigest(digest)) {
            throw ApiException.badParameter("digest", "expected 64 hex digits and found '" + hex + "'");
        }
        return digest;
    }
}
