package dev.slipway.node.unpack;

/** What an artifact is, as told by its bytes. */
public enum ArtifactKind {
    /** A zip or a tar, to be unpacked. */
    ARCHIVE,
    /** To be run with {@code java -jar}. This includes a WAR that brings its own launcher. */
    JAR,
    /** To be run in a servlet container. */
    WAR,
    /** One file that is compressed, and is no tar. */
    COMPRESSED,
    /** Anything else, taken to be a program. */
    FILE
}
