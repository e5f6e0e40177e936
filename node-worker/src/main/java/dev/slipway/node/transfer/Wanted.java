package dev.slipway.node.transfer;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * What a download is after. Askers that want the same share one.
 *
 * @param name the digest, or without one a hash of the URL and the credential; it names the partial file
 */
record Wanted(String name, @Nullable String sha256) {

    static Wanted of(Fetch fetch) throws StepFailure {
        String sha256 = fetch.source().getSha256();
        if (sha256 == null) {
            return new Wanted(Sha256.of(fetch.source().getLocation() + "\n" + fetch.credential()), null);
        }
        if (!Sha256.isOne(sha256)) {
            throw new StepFailure(
                    ErrorCode.INTERNAL, "expected a sha256 of 64 lower-case hex digits and found other text");
        }
        return new Wanted(sha256, sha256);
    }

    boolean isPinned() {
        return sha256 != null;
    }

    @Override
    public String toString() {
        return sha256 == null ? "the artifact" : "the artifact with sha256 " + sha256;
    }
}
