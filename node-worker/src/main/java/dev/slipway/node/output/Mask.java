package dev.slipway.node.output;

import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Hides secrets in output. It works on bytes, held one to a character, so that neither a cut through a character nor
 * bytes that are not UTF-8 can let a secret through. Each line of a secret is hidden by itself.
 */
final class Mask {

    static final Mask NONE = new Mask(Set.of());

    private static final String STARS = "*****";

    /** Shorter lines of a secret with several, such as a lone brace, would be found everywhere and tell nothing. */
    private static final int SHORTEST_LINE = 4;

    private final Set<String> pieces;

    private Mask(Set<String> pieces) {
        this.pieces = pieces;
    }

    Mask with(Collection<String> secrets) {
        Set<String> all = new HashSet<>(pieces);
        for (String secret : secrets) {
            List<String> lines = secret.lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty())
                    .toList();
            lines.stream()
                    .filter(line -> lines.size() == 1 || line.length() >= SHORTEST_LINE)
                    .forEach(line ->
                            all.add(new String(line.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1)));
        }
        return new Mask(all);
    }

    /** The bytes as text, with stars for each stretch that secrets cover. */
    String reveal(String bytes) {
        var hidden = new BitSet();
        for (String piece : pieces) {
            for (int at = bytes.indexOf(piece); at >= 0; at = bytes.indexOf(piece, at + 1)) {
                hidden.set(at, at + piece.length());
            }
        }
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
        for (int at = cut - 1; at >= 0 && at > cut - longest(); at--) {
            for (String piece : pieces) {
                if (at + piece.length() > cut
                        && bytes.regionMatches(at, piece, 0, Math.min(piece.length(), bytes.length() - at))) {
                    cut = at;
                }
            }
        }
        return cut;
    }

    int longest() {
        return pieces.stream().mapToInt(String::length).max().orElse(0);
    }
}
