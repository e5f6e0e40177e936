package dev.slipway.model;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A value at a path. Each way of reading it gives nothing, and notes a fault, if the value is of another kind. */
record Field(String path, Node node, Findings findings) {

    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,19}(\\.\\d{1,19})?([eE][+-]?\\d{1,2})?");
    private static final Duration LONGEST = Duration.ofDays(365);

    /** Without the spaces around it, non-breaking ones included. */
    static String trim(String text) {
        return text.replace('\u00A0', ' ').strip();
    }

    boolean isBlank() {
        return node instanceof Node.Scalar scalar && scalar.blank();
    }

    <T> Optional<T> refuse(String message) {
        findings.add(path, message);
        return Optional.empty();
    }

    void fault(String message) {
        findings.add(path, message);
    }

    /** Exactly as typed. */
    Optional<String> text() {
        if (!(node instanceof Node.Scalar scalar)) {
            return refuse("expected text, found " + kind() + "; put it in quotes if it is meant as text");
        }
        String text = scalar.text();
        if (text == null) {
            return refuse("expected text, found no value; write \"\" for empty text");
        }
        return storable(text);
    }

    private Optional<String> storable(String text) {
        return text.codePoints().anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)
                ? refuse("text cannot hold a NUL character or half a surrogate pair")
                : Optional.of(text);
    }

    /** Text that is not empty and whose outer spaces mean nothing. */
    Optional<String> word() {
        return text().map(Field::trim)
                .flatMap(word -> word.isEmpty() ? refuse("expected a value, found empty text") : Optional.of(word));
    }

    /** Reads a word with {@code parser}. The fault repeats the word, so this is not for what may be a secret. */
    <T> Optional<T> as(String expected, Function<String, Optional<T>> parser) {
        if (!(node instanceof Node.Scalar)) {
            return refuse("expected " + expected + ", found " + kind());
        }
        return word().flatMap(word ->
                parser.apply(word).or(() -> refuse("expected " + expected + ", found " + Excerpts.quoted(word))));
    }

    /** The fault does not repeat the word. */
    Optional<String> matching(Pattern pattern, String expected) {
        return word().flatMap(
                        word -> pattern.matcher(word).matches() ? Optional.of(word) : refuse("expected " + expected));
    }

    Optional<String> dnsLabel() {
        return word().flatMap(word -> Names.isDnsLabel(word) ? Optional.of(word) : refuse(Names.notADnsLabel(word)));
    }

    /** In any letter case. YAML's versions disagree on yes, no, on and off, so those are refused. */
    Optional<Boolean> bool() {
        return as(
                "true or false",
                word -> word.matches("(?i)true|false") ? Optional.of(Boolean.parseBoolean(word)) : Optional.empty());
    }

    Optional<Integer> integer(int min, int max) {
        String range = max == Integer.MAX_VALUE ? "of at least " + min : "from " + min + " to " + max;
        return as("a whole number " + range, word -> wholeNumber(word, min, max))
                .map(Long::intValue);
    }

    static Optional<Long> wholeNumber(String word, long min, long max) {
        return Optional.of(word)
                .filter(NUMBER.asMatchPredicate())
                .map(BigDecimal::new)
                .filter(number -> number.stripTrailingZeros().scale() <= 0)
                .filter(number -> number.compareTo(BigDecimal.valueOf(min)) >= 0
                        && number.compareTo(BigDecimal.valueOf(max)) <= 0)
                .map(BigDecimal::longValue);
    }

    Optional<Long> millis() {
        return as(
                "a duration such as 90s, 2m or 1h30m, of at most a year",
                word -> Durations.parse(word)
                        .filter(duration -> duration.compareTo(LONGEST) <= 0)
                        .map(Duration::toMillis));
    }

    Optional<Long> positiveMillis() {
        return millis().flatMap(millis -> millis > 0 ? Optional.of(millis) : refuse("expected a duration above zero"));
    }

    /** Less than a megabyte of memory or disk is a forgotten unit. */
    Optional<Long> bytes() {
        return as(
                "a size of at least 1M, such as 256Mi or 2G",
                word -> Sizes.parse(word).filter(bytes -> bytes >= 1_000_000));
    }

    /** One of {@code choices}, in any letter case. */
    <E extends Enum<E>> Optional<E> oneOf(List<E> choices) {
        List<String> names = choices.stream()
                .map(choice -> choice.name().toLowerCase(Locale.ROOT))
                .toList();
        return word().flatMap(word -> {
            int index = names.indexOf(word.toLowerCase(Locale.ROOT));
            return index >= 0
                    ? Optional.of(choices.get(index))
                    : refuse("unknown value " + Excerpts.quoted(word) + Suggestions.hint(word, names));
        });
    }

    /** The items that {@code reader} can read. */
    <T> List<T> list(String example, Function<Field, Optional<T>> reader) {
        if (!(node instanceof Node.Sequence sequence)) {
            fault("expected a list such as " + example + ", found " + kind());
            return List.of();
        }
        List<T> values = new ArrayList<>();
        int index = 0;
        for (Node item : sequence.items()) {
            Field field = at(path + "[" + index + "]", item.line(), item);
            reader.apply(field).ifPresent(values::add);
            // A list can have half a million items, and only its first is ever faulted later: a command's program.
            if (index++ > 0) {
                findings.forget(field.path());
            }
        }
        return values;
    }

    /** A mapping whose keys the author chooses. No value counts as an empty one. */
    Map<String, Field> entries(String example) {
        Map<String, Field> fields = new LinkedHashMap<>();
        if (node instanceof Node.Mapping mapping) {
            mapping.entries()
                    .forEach((key, entry) ->
                            fields.put(key, at(Findings.child(path, key), entry.line(), entry.value())));
        } else if (!isBlank()) {
            fault("expected a mapping such as " + example + ", found " + kind());
        }
        return fields;
    }

    /** The entries that {@code reader}, which is given the key too, can read. */
    <T> Map<String, T> map(String example, BiFunction<String, Field, Optional<T>> reader) {
        Map<String, T> values = new LinkedHashMap<>();
        entries(example)
                .forEach((key, field) -> field.storable(key)
                        .flatMap(whole -> reader.apply(whole, field))
                        .ifPresent(value -> values.put(key, value)));
        return values;
    }

    /** As {@link #map}, for text that may be secret. A key without a value may be the tail of one, so it is not named. */
    Map<String, String> texts(String example, BiFunction<String, Field, Optional<String>> reader) {
        return map(example, (key, value) -> {
            if (value.node().isMissing()) {
                findings.add(new Fault(
                        path,
                        value.node().line(),
                        "a key has no value; write \"\" for an empty one, and put a value with a comma in quotes"));
                return Optional.empty();
            }
            return reader.apply(key, value);
        });
    }

    /** A mapping that may have only these keys. */
    Section section(String example, List<String> keys) {
        return new Section(this, entries(example), keys);
    }

    private Field at(String childPath, int line, Node child) {
        findings.locate(childPath, line);
        return new Field(childPath, child, findings);
    }

    private String kind() {
        if (node instanceof Node.Scalar) {
            return isBlank() ? "no value" : "a single value";
        }
        return node instanceof Node.Sequence ? "a list" : "a mapping";
    }
}
