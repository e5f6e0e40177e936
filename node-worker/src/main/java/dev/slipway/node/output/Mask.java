package dev.slipway.node.output;

import dev.slipway.schemas.journal.SecretFingerprint;
import dev.slipway.schemas.journal.StoredMask;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Hides secrets in output. It works on bytes, held one to a character, so that neither a cut through a character nor
 * bytes that are not UTF-8 can let a secret through. Each line of a secret is hidden by itself. A value that only an
 * earlier worker has read is found by its fingerprint. Not thread-safe.
 */
final class Mask {

    private static final String STARS = "*****";

    /** Shorter lines of a secret with several, such as a lone brace, would be found everywhere and tell nothing. */
    private static final int SHORTEST_LINE = 4;

    /** How many lines of former values are kept, besides those of the present ones. */
    private static final int FORMER_LINES = 4096;

    private static final SecureRandom SALTS = new SecureRandom();

    private final Fingerprints fingerprints;

    /** The newest last. */
    private final Set<SecretFingerprint> all = new LinkedHashSet<>();

    private final Map<SecretFingerprint, String> known = new HashMap<>();

    Mask(@Nullable StoredMask stored) {
        fingerprints = new Fingerprints(stored == null ? SALTS.nextLong() : stored.getSalt());
        if (stored != null) {
            all.addAll(stored.getFingerprints());
        }
    }

    void add(Collection<String> secrets) {
        List<String> pieces = secrets.stream()
                .flatMap(secret -> linesOf(secret).stream())
                .map(line -> new String(line.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1))
                .toList();
        for (String piece : pieces) {
            SecretFingerprint fingerprint = fingerprints.of(piece);
            all.remove(fingerprint);
            all.add(fingerprint);
            known.put(fingerprint, piece);
        }
        if (!pieces.isEmpty()) {
            all.stream()
                    .limit(Math.max(0, all.size() - pieces.size() - FORMER_LINES))
                    .toList()
                    .forEach(all::remove);
            known.keySet().retainAll(all);
        }
    }

    /** What the next worker needs to hide the same. Null if that is nothing. */
    @Nullable
    StoredMask stored() {
        return all.isEmpty() ? null : new StoredMask(fingerprints.salt(), List.copyOf(all));
    }

    /** The bytes as text, with stars for each stretch that secrets cover. */
    String redact(String bytes) {
        var hidden = new BitSet();
        find(bytes, hidden::set);
        var shown = new StringBuilder();
        int from = 0;
        for (int at = hidden.nextSetBit(0); at >= 0; at = hidden.nextSetBit(from)) {
            shown.append(bytes, from, at).append(STARS);
            from = hidden.nextClearBit(at);
        }
        shown.append(bytes, from, bytes.length());
        return new String(shown.toString().getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
    }

    /** How much of an unfinished line can be shown without cutting through what is, or may become, a secret. */
    int safeLength(String bytes) {
        int cut = bytes.length();
        for (SecretFingerprint fingerprint : all) {
            // A fingerprint does not tell how its secret begins, so any end may be that.
            String piece = known.get(fingerprint);
            for (int at = Math.max(0, bytes.length() - fingerprint.getLength() + 1); at < cut; at++) {
                if (piece == null || bytes.regionMatches(at, piece, 0, bytes.length() - at)) {
                    cut = at;
                }
            }
        }
        var inside = new BitSet();
        find(bytes, (start, end) -> inside.set(start + 1, end));
        return inside.previousClearBit(cut);
    }

    int longest() {
        return all.stream().mapToInt(SecretFingerprint::getLength).max().orElse(0);
    }

    private void find(String bytes, Fingerprints.Match match) {
        for (String piece : known.values()) {
            for (int at = bytes.indexOf(piece); at >= 0; at = bytes.indexOf(piece, at + 1)) {
                match.at(at, at + piece.length());
            }
        }
        if (known.size() < all.size()) {
            fingerprints.find(
                    all.stream().filter(one -> !known.containsKey(one)).toList(), bytes, match);
        }
    }

    private static List<String> linesOf(String secret) {
        List<String> lines = secret.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
        return lines.stream()
                .filter(line -> lines.size() == 1 || line.length() >= SHORTEST_LINE)
                .toList();
    }
}
