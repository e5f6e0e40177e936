package dev.slipway.gateway.blob;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Blobs")
@RestController
final class BlobController {

    static final String BLOB = "/v1/blobs/sha256:{hex}";

    private final Blobs blobs;
    private final BlobRights rights;

    BlobController(Blobs blobs, BlobRights rights) {
        this.blobs = blobs;
        this.rights = rights;
    }

    @Operation(summary = "Ask whether an upload of this many bytes would be taken now, and if not, why")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @GetMapping("/v1/blobs/room")
    void checkRoom(@AuthenticationPrincipal Caller caller, @RequestParam long size) {
        rights.requireMayUpload(caller);
        if (size < 0) {
            throw ApiException.badParameter("size", "expected a number of bytes and found " + size);
        }
        try {
            blobs.begin(caller, size).close();
        } catch (IOException e) {
            throw Bodies.cannotStore(e);
        }
    }

    @Operation(summary = "Ask whether a blob is there and the caller may name it")
    @RequestMapping(path = BLOB, method = RequestMethod.HEAD)
    ResponseEntity<Void> findBlob(@AuthenticationPrincipal Caller caller, @PathVariable String hex) throws IOException {
        requireNodeOr(Permission.ANNOUNCE, caller);
        if (!rights.keepFor(caller, Blobs.digest(hex))) {
            throw missing(hex);
        }
        return download(hex).describe();
    }

    @Operation(summary = "Download a blob, or a range of it")
    @GetMapping(BLOB)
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
        if (!rights.mayRead(caller, Blobs.digest(hex))) {
            throw missing(hex);
        }
        return download(hex).answer(range, request, response);
    }

    private Download download(String hex) throws IOException {
        return new Download(blobs.find(Blobs.digest(hex)).orElseThrow(() -> missing(hex)));
    }

    private static ApiException missing(String hex) {
        return ApiException.notFound("There is no blob sha256:" + hex + ".");
    }

    static void requireNodeOr(Permission needed, Caller caller) {
        if (caller.role() != Permission.NODE) {
            caller.require(needed);
        }
    }
}
