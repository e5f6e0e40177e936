package dev.slipway.node.transfer;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * What a download is after. Waiters that want the same name share one.
 *
 * @param name of the partial file: the digest and the receipt that it earns, or without a digest a hash of the request
 */
record DownloadTarget(String name, @Nullable String sha256, Access access) {

    static DownloadTarget of(Fetch fetch) throws StepFailure {
        String sha256 = fetch.source().getSha256();
        if (sha256 == null) {
            String request = fetch.source().getLocation() + "\n" + fetch.credential() + "\n"
                    + fetch.access().earned();
            return new DownloadTarget(Sha256.of(request), null, fetch.access());
        }
        if (!Sha256.isOne(sha256)) {
            throw new StepFailure(
                    ErrorCode.INTERNAL, "expected a sha256 of 64 lower-case hex digits and found other text");
        }
        return new DownloadTarget(Cache.partName(sha256, fetch.access().earned()), sha256, fetch.access());
    }

    boolean isPinned() {
        return sha256 != null;
    }

    @Override
    public String toString() {
        return sha256 == null ? "the artifact" : "the artifact with sha256 " + sha256;
    }
}
