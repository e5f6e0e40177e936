package dev.slipway.origin;

/**
 * How an HTTP origin is addressed.
 *
 * @param ofTheCluster whether its own host needs no place on the allow-list
 * @param staysSecure whether a redirect from https to plain HTTP is refused
 */
record RequestPolicy(boolean ofTheCluster, String accept, boolean staysSecure) {

    static final RequestPolicy EXTERNAL = new RequestPolicy(false, "*/*", true);
    static final RequestPolicy PINNED = new RequestPolicy(false, "*/*", false);
    static final RequestPolicy CLUSTER = new RequestPolicy(true, "*/*", false);
}
