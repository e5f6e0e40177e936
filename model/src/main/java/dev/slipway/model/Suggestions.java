package dev.slipway.model;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Finds what someone probably meant to type. */
public final class Suggestions {

    private static final DamerauLevenshteinDistance DISTANCE = new DamerauLevenshteinDistance(null);

    private Suggestions() {}

    /** The closest candidate, whatever the letter case, if one is close enough to be a slip of the fingers. */
    public static Optional<String> nearest(String typed, Collection<String> candidates) {
        String word = fold(typed);
        int allowed = word.length() < 5 ? 1 : Math.min(3, word.length() / 3 + 1);
        return candidates.stream()
                .filter(candidate -> Math.abs(fold(candidate).length() - word.length()) <= allowed)
                .filter(candidate -> distance(word, fold(candidate)) <= allowed)
                .min(Comparator.<String>comparingInt(candidate -> distance(word, fold(candidate)))
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** The end of a fault's message: the nearest candidate, or else all of them if they are few. */
    static String hint(String typed, Collection<String> candidates) {
        return nearest(typed, candidates)
                .map(nearest -> "; did you mean " + Excerpts.quoted(nearest) + "?")
                .orElseGet(() -> candidates.isEmpty() || candidates.size() > 25
                        ? ""
                        : candidates.stream().map(Excerpts::of).collect(joining(", ", "; expected one of ", "")));
    }

    private static String fold(String word) {
        return word.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "");
    }

    /** Counts insertions, deletions, replacements and swaps of neighbours. */
    private static int distance(String from, String to) {
        return DISTANCE.apply(from, to);
    }
}
