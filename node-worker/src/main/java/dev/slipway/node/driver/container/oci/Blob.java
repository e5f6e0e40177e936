package dev.slipway.node.driver.container.oci;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.schemas.status.ErrorCode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** What a descriptor points to. The digest has no prefix, and is safe in a path and a URL. */
record Blob(String sha256, long size) {

    private static final Pattern DIGEST = Pattern.compile("sha256:([0-9a-f]{64})");
    private static final long MAX_SIZE = 1L << 50;

    static Blob of(JsonNode descriptor) throws StepFailure {
        Matcher digest = DIGEST.matcher(descriptor.path("digest").asString(""));
        long size = descriptor.path("size").asLong(-1);
        if (!digest.matches() || size < 0 || size > MAX_SIZE) {
            throw new StepFailure(
                    ErrorCode.BAD_ARTIFACT,
                    "expected a sha256 digest and a size in each entry of the manifest and found one without");
        }
        return new Blob(digest.group(1), size);
    }

    CachedArtifact check(CachedArtifact fetched) throws StepFailure {
        if (!fetched.isRecompressed() && fetched.size() != size) {
            throw new StepFailure(
                    ErrorCode.BAD_ARTIFACT,
                    "expected sha256:%s to have the %d bytes that the manifest says and found %d"
                            .formatted(sha256, size, fetched.size()));
        }
        return fetched;
    }
}
