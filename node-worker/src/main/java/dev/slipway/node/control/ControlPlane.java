package dev.slipway.node.control;

import java.util.OptionalLong;

/** Where assignments come from, and where all that the node says goes. */
public interface ControlPlane extends Publisher {

    /** Goes on until the thread is interrupted. After any fault it begins again with the whole set. */
    void follow(AssignmentListener listener) throws InterruptedException;

    /** How many assignments it had yet to read when it last heard. Empty where only the other end knows. */
    OptionalLong lag();
}
