package dev.slipway.node.transfer.origin;

/**
 * How an HTTP origin is addressed.
 *
 * @param ofTheCluster whether its own host needs no place on the allow-list
 * @param staysSecure whether a redirect from https to plain HTTP is refused
 */
record Manner(boolean ofTheCluster, String accept, boolean staysSecure) {

    static final Manner EXTERNAL = new Manner(false, "*/*", true);
    static final Manner PINNED = new Manner(false, "*/*", false);
    static final Manner CLUSTER = new Manner(true, "*/*", false);
}
