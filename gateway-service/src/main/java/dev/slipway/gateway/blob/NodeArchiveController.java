package dev.slipway.gateway.blob;

import dev.slipway.gateway.archive.NodeArchive;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;

/** Needs no token: a bare machine has none, and the archive holds nothing but the released program. */
@RestController
final class NodeArchiveController {

    private static final String PATH = "/node.tar.gz";

    private final NodeArchive archive;

    NodeArchiveController(NodeArchive archive) {
        this.archive = archive;
    }

    @RequestMapping(path = PATH, method = RequestMethod.HEAD)
    ResponseEntity<Void> describe() throws IOException, InterruptedException {
        return new Download(archive.file()).describe();
    }

    @GetMapping(PATH)
    ResponseEntity<Resource> download(
            @RequestHeader(name = HttpHeaders.RANGE, defaultValue = "") String range,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, InterruptedException {
        return new Download(archive.file()).answer(range, request, response);
    }
}
