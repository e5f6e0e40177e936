package dev.slipway.node.transfer;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a fetch may take from this node's cache and from peers, besides what its own sources give it.
 *
 * <p>Fetches that earn the same receipt share a download. So whoever can earn a receipt must be entitled to all that the
 * receipts shown along with it open.
 *
 * @param receipts those that it can show, of which it earns the first by getting the artifact. None for {@link #ANY}.
 */
public record Access(List<String> receipts) {

    /** For a right that is known already. It takes the digest from anywhere, and earns nothing. */
    public static final Access ANY = new Access(List.of());

    /** What an artifact has if it was cached by a release that kept no receipts. */
    public static final String UNRECORDED = "0".repeat(64);

    public Access {
        receipts = List.copyOf(receipts);
    }

    public boolean isAny() {
        return receipts.isEmpty();
    }

    @Nullable
    String earned() {
        return isAny() ? null : receipts.get(0);
    }

    /** No more than the other allows. Empty if that leaves nothing. */
    public Optional<Access> within(List<String> allowed) {
        List<String> common =
                isAny() ? allowed : receipts.stream().filter(allowed::contains).toList();
        return common.isEmpty() ? Optional.empty() : Optional.of(new Access(common));
    }

    boolean opens(Collection<String> ofTheArtifact) {
        return isAny() || !Collections.disjoint(receipts, ofTheArtifact);
    }
}
