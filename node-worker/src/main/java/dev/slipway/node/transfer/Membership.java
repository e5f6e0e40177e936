package dev.slipway.node.transfer;

import dev.slipway.origin.HttpOrigin;
import java.io.IOException;
import java.util.Optional;
import javax.net.ServerSocketFactory;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.protocol.HttpContext;

/** How this node is known to its gateway and to other nodes, for what it fetches from them and they from it. */
public interface Membership {

    /** Empty if it knows of no gateway. */
    Optional<HttpOrigin> gateway(String path);

    /** Whether the two are known to share a machine. */
    boolean isBesideItsGateway();

    /** Empty for a node that is known in another way than this one. */
    Optional<HttpOrigin> peer(String peerUrl, String target);

    /** Empty if it cannot tell other nodes from strangers. */
    Optional<PeerDoor> door();

    /** The way in for other nodes. */
    interface PeerDoor {

        String bindHost() throws IOException;

        ServerSocketFactory sockets();

        String url(int port);

        /** What the asker may take, given the receipts that it shows. Empty for nothing at all. */
        Optional<Access> admit(HttpRequest request, HttpContext connection, String sha256, Access shown)
                throws InterruptedException;
    }
}
