package dev.slipway.gateway.blob;

import dev.slipway.gateway.http.ApiException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.catalina.Globals;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.ResourceRegion;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRange;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.context.request.ServletWebRequest;

/**
 * Hands a file to the web server, which sends it as the client takes it and keeps no thread waiting meanwhile. With
 * eight ranges each, a few dozen nodes on bad links would otherwise have all the threads.
 */
public final class Download {

    private final Path file;
    private final Resource content;
    private final long size;

    public Download(Path file) throws IOException {
        this.file = file;
        content = new FileSystemResource(file);
        size = Files.size(file);
    }

    /** @param range the request's header, or nothing */
    public ResponseEntity<Resource> answer(String range, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        List<ResourceRegion> parts = parts(range, response);
        HttpHeaders headers = headers();
        if (new ServletWebRequest(request, response)
                .checkNotModified(file.getFileName().toString())) {
            return ResponseEntity.status(response.getStatus()).build();
        }
        if (parts.size() > 1
                || size == 0
                || !Boolean.TRUE.equals(request.getAttribute(Globals.SENDFILE_SUPPORTED_ATTR))) {
            return ResponseEntity.ok().headers(headers).body(content);
        }
        long start = parts.isEmpty() ? 0 : parts.get(0).getPosition();
        long length = parts.isEmpty() ? size : parts.get(0).getCount();
        if (!parts.isEmpty()) {
            headers.set(HttpHeaders.CONTENT_RANGE, "bytes %d-%d/%d".formatted(start, start + length - 1, size));
        }
        headers.setContentLength(length);
        request.setAttribute(Globals.SENDFILE_FILENAME_ATTR, file.toRealPath().toString());
        request.setAttribute(Globals.SENDFILE_FILE_START_ATTR, start);
        request.setAttribute(Globals.SENDFILE_FILE_END_ATTR, start + length);
        return new ResponseEntity<>(headers, parts.isEmpty() ? HttpStatus.OK : HttpStatus.PARTIAL_CONTENT);
    }

    /** The answer to a HEAD. */
    ResponseEntity<Void> describe() {
        return ResponseEntity.ok().headers(headers()).contentLength(size).build();
    }

    private HttpHeaders headers() {
        var headers = new HttpHeaders();
        headers.setContentType(MediaType.APPLICATION_OCTET_STREAM);
        headers.setETag(file.getFileName().toString());
        headers.set(HttpHeaders.ACCEPT_RANGES, "bytes");
        return headers;
    }

    /** Spring would answer a bad range with the whole file as the body of its 416. */
    private List<ResourceRegion> parts(String range, HttpServletResponse response) {
        try {
            return HttpRange.toResourceRegions(HttpRange.parseRanges(range), content);
        } catch (IllegalArgumentException e) {
            response.setHeader(HttpHeaders.CONTENT_RANGE, "bytes */" + size);
            throw new ApiException(
                    HttpStatus.REQUESTED_RANGE_NOT_SATISFIABLE,
                    "Expected a range within " + size + " bytes and found '" + range + "'.");
        }
    }
}
