package dev.slipway.gateway.blob;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.view.Deployments;
import dev.slipway.schemas.status.Transfer;
import dev.slipway.schemas.status.TransferKind;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Volumes")
@RestController
final class ArchiveController {
    private final Deployments deployments;
    private final Blobs blobs;

    ArchiveController(Deployments deployments, Blobs blobs) {
        this.deployments = deployments;
        this.blobs = blobs;
    }

    @Operation(summary = "Download what an export has packed, or a range of it")
    @GetMapping("/v1/deployments/{id}/archive")
    ResponseEntity<Resource> downloadArchive(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @RequestHeader(name = HttpHeaders.RANGE, defaultValue = "") String range,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        caller.require(Permission.DEPLOY);
        String digest = Optional.ofNullable(deployments.get(id, caller::sees).getTransfer())
                .filter(transfer -> transfer.getKind() == TransferKind.EXPORT)
                .map(Transfer::getSha256)
                .orElseThrow(() -> ApiException.notFound("The deployment " + id + " has exported nothing."));
        Path file = Optional.of(digest)
                .filter(blobs::keep)
                .flatMap(blobs::find)
                .orElseThrow(() -> ApiException.notFound("The archive has expired. Export the volume again."));
        return new Download(file).answer(range, request, response);
    }
}
