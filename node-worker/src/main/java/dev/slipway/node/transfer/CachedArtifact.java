package dev.slipway.node.transfer;

import java.nio.file.Path;

/** A verified file in the cache. It stays there until this is closed, and must not be changed. */
public final class CachedArtifact implements Hold {

    private final Path file;
    private final String sha256;
    private final long size;
    private final Hold hold;

    CachedArtifact(Path file, String sha256, long size, Hold hold) {
        this.file = file;
        this.sha256 = sha256;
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

    public long size() {
        return size;
    }

    @Override
    public void close() {
        hold.close();
    }
}
