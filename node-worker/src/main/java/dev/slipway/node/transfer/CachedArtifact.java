package dev.slipway.node.transfer;

import java.nio.file.Path;

/** A verified file in the cache. It stays there until this is closed, and must not be changed. */
public final class CachedArtifact implements Hold {

    private final Path file;
    private final String sha256;
    private final String storedSha256;
    private final long size;
    private final Hold hold;

    CachedArtifact(Path file, String sha256, String storedSha256, long size, Hold hold) {
        this.file = file;
        this.sha256 = sha256;
        this.storedSha256 = storedSha256;
        this.size = size;
        this.hold = hold;
    }

    public Path file() {
        return file;
    }

    /** 64 lower-case hex digits. */
    public String sha256() {
        return sha256;
    }

    /** Whether a delta has given only the artifact's content, and the file is that content gzipped anew. */
    public boolean isRecompressed() {
        return !storedSha256.equals(sha256);
    }

    /** That of the file's own bytes. */
    public String storedSha256() {
        return storedSha256;
    }

    public long size() {
        return size;
    }

    @Override
    public void close() {
        hold.close();
    }
}
