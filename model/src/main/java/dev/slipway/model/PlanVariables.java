package dev.slipway.model;

import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a plan refers to a value that is given when it is deployed. {@code $${var:NAME}} stands for the text itself. */
public final class PlanVariables {
    public static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w{0,99}");

    private static final Pattern REFERENCE = Pattern.compile("(\\$?)\\$\\{var:(" + NAME + ")}");

    private PlanVariables() {}

    static boolean areIn(String text) {
        return text.contains("${var:") && REFERENCE.matcher(text).find();
    }

    /** In one pass, so that nothing in a value is taken for a reference. */
    static String fill(String text, Function<String, Optional<String>> values) {
        return REFERENCE
                .matcher(text)
                .replaceAll(reference -> Matcher.quoteReplacement(
                        reference.group(1).isEmpty()
                                ? values.apply(reference.group(2)).orElse(reference.group())
                                : reference.group().substring(1)));
    }

    /** What {@link #fill} turns back into this text. */
    static String escape(String text) {
        return areIn(text) ? REFERENCE.matcher(text).replaceAll("\\$$0") : text;
    }
}
