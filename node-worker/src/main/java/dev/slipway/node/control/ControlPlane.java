package dev.slipway.node.control;

import dev.slipway.trust.tunnel.Pipe;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalLong;

/** Where assignments come from, and where all that the node says goes. */
public interface ControlPlane extends Publisher {

    /** A ticket follows. */
    String TUNNELS = "/v1/tunnels/";

    /** Goes on until the thread is interrupted. After any fault it begins again with the whole set. */
    void follow(AssignmentListener listener) throws InterruptedException;

    /** How many assignments it had yet to read when it last heard. Empty where only the other end knows. */
    OptionalLong lag();

    /** To the gateway, for a call. */
    Pipe openTunnel(String ticket) throws IOException, InterruptedException;

    /** Returns at once while usage is wanted, with the time between two reports. */
    Duration awaitUsageWanted() throws InterruptedException;
}
