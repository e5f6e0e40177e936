package dev.slipway.gateway.blob;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.assignment.NodeRights;
import dev.slipway.gateway.blob.Uploaders.Uploader;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.view.BlobUsers;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.springframework.stereotype.Component;

/**
 * Who may name a blob in a plan or an announcement. Knowing its digest is not enough: the caller must have uploaded it,
 * or be able to get at it anyway. To anyone else the blob is not there, so a client uploads it.
 */
@Component
public final class BlobRights {

    private final Blobs blobs;
    private final Uploaders uploaders;
    private final BlobUsers users;
    private final NodeRights nodes;
    private final NodeUploads nodeUploads;

    BlobRights(Blobs blobs, Uploaders uploaders, BlobUsers users, NodeRights nodes, NodeUploads nodeUploads) {
        this.nodeUploads = nodeUploads;
        this.nodes = nodes;
        this.blobs = blobs;
        this.uploaders = uploaders;
        this.users = users;
    }

    /** Whether the blob is there for this caller. If so, its time to expiry starts over. */
    public boolean keepFor(Caller caller, String digest) {
        return Blobs.isDigest(digest)
                && blobs.find(digest).isPresent()
                && mayName(caller, digest)
                && blobs.keep(digest);
    }

    /** The caller has sent all of its bytes. A node uploads builds, to which only their repository gives a right. */
    public void uploaded(Caller caller, String digest) throws IOException {
        if (caller.isLinkedNode()) {
            nodeUploads.add(caller.subject(), digest);
        } else if (caller.role() != Permission.NODE) {
            uploaders.add(digest, Uploader.of(caller));
        }
    }

    /** For a node or an admin. */
    boolean mayRead(Caller caller, String digest) {
        return !caller.isLinkedNode()
                || nodeUploads.include(caller.subject(), digest)
                || nodes.mayFetchBlob(caller.subject(), digest);
    }

    void requireMayUpload(Caller caller) {
        BlobController.requireNodeOr(Permission.ANNOUNCE, caller);
        if (caller.isLinkedNode() && !nodes.mayUpload(caller.subject())) {
            throw ApiException.forbidden("A linked node uploads only what it has been told to build or to pack.");
        }
    }

    private boolean mayName(Caller caller, String digest) {
        try {
            return (caller.role() == Permission.NODE && mayRead(caller, digest))
                    || caller.mayDeploy("*")
                    || uploaders.of(digest).stream().anyMatch(uploader -> standsFor(caller, uploader))
                    || users.of(digest).stream().anyMatch(caller::mayDeploy);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A token that only announces reads no plan and no output, so another's upload is closed to it. */
    private static boolean standsFor(Caller caller, Uploader uploader) {
        boolean same = uploader.subject().equals(Uploader.of(caller).subject());
        return uploader.environments().stream()
                .allMatch(pattern -> same ? caller.sees(pattern) : caller.mayDeploy(pattern));
    }
}
