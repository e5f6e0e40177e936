package dev.slipway.cli.compose;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in {@code $NAME} and {@code ${NAME:-default}} with its siblings, by the Compose specification. */
final class Interpolation {

    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");
    private static final Pattern OPERATOR = Pattern.compile(":?[-+?]");
    private static final int DEEPEST = 32;
    private static final int LONGEST = 1 << 20;

    private final Function<String, Optional<Text>> variables;
    private final Remarks remarks;

    Interpolation(Function<String, Optional<Text>> variables, Remarks remarks) {
        this.variables = variables;
        this.remarks = remarks;
    }

    Optional<Text> valueOf(String name) {
        return variables.apply(name);
    }

    /** These count where it has no value of its own. */
    Interpolation fallingBackOn(Map<String, Text> more) {
        return new Interpolation(name -> variables.apply(name).or(() -> Optional.ofNullable(more.get(name))), remarks);
    }

    /** For a variable that holds a secret, in which what follows a dollar sign may be part of a password. */
    Text fillSecret(String variable, String template, Tree.Place place) {
        var own = new Remarks();
        Text filled = new Interpolation(variables, own).fill(template, place);
        if (!own.lines().isEmpty()) {
            remarks.add(
                    place,
                    "a $ in " + variable
                            + " names a variable that is not set, and is taken as empty; single quotes keep it");
        }
        return filled;
    }

    Text fill(String template, Tree.Place place) {
        return fill(template, place, 0);
    }

    private Text fill(String template, Tree.Place place, int depth) {
        Text filled = Text.EMPTY;
        int at = 0;
        for (int dollar = template.indexOf('$'); dollar >= 0; dollar = template.indexOf('$', at)) {
            filled = filled.plus(Text.of(template.substring(at, dollar)));
            Matcher name = NAME.matcher(template).region(dollar + 1, template.length());
            if (template.startsWith("${", dollar)) {
                at = closingBrace(template, dollar, place) + 1;
                filled = filled.plus(braced(template.substring(dollar + 2, at - 1), place, depth));
            } else if (name.lookingAt()) {
                at = name.end();
                filled = filled.plus(plain(name.group(), place));
            } else {
                at = dollar + (template.startsWith("$$", dollar) ? 2 : 1);
                filled = filled.plus(Text.of("$"));
            }
            if (filled.plain().length() > LONGEST) {
                throw Remarks.fault(place, "a value grows beyond 1 MiB");
            }
        }
        return filled.plus(Text.of(template.substring(at)));
    }

    private Text braced(String inside, Tree.Place place, int depth) {
        Matcher name = NAME.matcher(inside);
        if (name.matches()) {
            return plain(inside, place);
        }
        Matcher operator = OPERATOR.matcher(inside);
        if (!name.lookingAt() || !operator.region(name.end(), inside.length()).lookingAt() || depth > DEEPEST) {
            throw Remarks.fault(
                    place, "expected ${NAME}, ${NAME:-default} or ${NAME:?message}; write $$ for a dollar sign");
        }
        Optional<Text> value = variables
                .apply(name.group())
                .filter(text ->
                        !operator.group().startsWith(":") || !text.plain().isEmpty());
        Supplier<Text> rest = () -> fill(inside.substring(operator.end()), place, depth + 1);
        return switch (inside.charAt(operator.end() - 1)) {
            case '-' -> value.orElseGet(rest);
            case '+' -> value.isPresent() ? rest.get() : Text.EMPTY;
            default ->
                value.orElseThrow(() -> Remarks.fault(place, (name.group() + " is not set. " + rest.get()).strip()));
        };
    }

    private Text plain(String name, Tree.Place place) {
        return variables.apply(name).orElseGet(() -> {
            remarks.add(place, name + " is not set, and is taken as empty");
            return Text.EMPTY;
        });
    }

    private static int closingBrace(String template, int dollar, Tree.Place place) {
        for (int at = dollar + 1, open = 0; at < template.length(); at++) {
            open += template.charAt(at) == '{' ? 1 : template.charAt(at) == '}' ? -1 : 0;
            if (open == 0) {
                return at;
            }
        }
        throw Remarks.fault(place, "a ${ is never closed; write $$ for a dollar sign");
    }
}
