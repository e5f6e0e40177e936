package dev.slipway.node.transfer;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.io.HttpRequestHandler;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.protocol.HttpContext;

/** Answers other nodes from a {@link Shelf}: 200 with the piece, 202 if it is on its way, and else 404. */
record ShelfRequests(Supplier<Shelf> shelf, Membership.PeerDoor door) implements HttpRequestHandler {

    static final String PATH = "/v1/blocks";

    private static final Pattern TARGET =
            Pattern.compile(PATH + "/(?<id>[0-9a-f]{2,128})\\?receipts=(?<receipts>[0-9a-f]{64}(,[0-9a-f]{64}){0,7})");

    /** No assignment names it, so a linked node is held to the receipts that its gateway vouches for. */
    private static final String NO_ARTIFACT = Sha256.of(PATH);

    @Override
    public void handle(ClassicHttpRequest request, ClassicHttpResponse response, HttpContext context)
            throws IOException {
        Matcher target = TARGET.matcher(request.getPath());
        if (!request.getMethod().equals("GET") || !target.matches()) {
            response.setCode(HttpStatus.SC_NOT_FOUND);
            return;
        }
        Optional<Access> access;
        try {
            access = door.admit(
                    request,
                    context,
                    NO_ARTIFACT,
                    new Access(List.of(target.group("receipts").split(","))));
        } catch (InterruptedException e) {
            throw PeerRequests.stopping();
        }
        if (access.isEmpty()) {
            response.setCode(HttpStatus.SC_UNAUTHORIZED);
            return;
        }
        // Asked first, since a piece that has arrived is soon no longer expected.
        boolean expected = shelf.get().expects(target.group("id"), access.get());
        shelf.get()
                .read(target.group("id"), access.get())
                .ifPresentOrElse(
                        piece -> response.setEntity(new ByteArrayEntity(piece, ContentType.APPLICATION_OCTET_STREAM)),
                        () -> response.setCode(expected ? HttpStatus.SC_ACCEPTED : HttpStatus.SC_NOT_FOUND));
    }
}
