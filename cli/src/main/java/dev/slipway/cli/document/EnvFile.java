package dev.slipway.cli.document;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.terminal.Units;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/**
 * A {@code .env} file, read to its end whatever is wrong with it. A fault quotes nothing from the file, since any part
 * of a faulty line may be a value.
 */
public final class EnvFile {

    /** @param line counted from 1 */
    public record Remark(int line, String message) {}

    /** @param template as Compose interpolates it, so with {@code $$} for a dollar sign. Null for a name alone */
    public record Variable(String name, @Nullable String template, int line) {}

    private enum Reader {
        SECRETS,
        VARIABLES,
        COMPOSE,
        RAW_COMPOSE
    }

    private static final Pattern NAME_ALONE = Pattern.compile("[ \\t]*+([A-Za-z_][\\w.-]*+)[ \\t]*+(?:\\n|\\z)");
    private static final Pattern ASSIGNMENT = Pattern.compile("[ \\t]*+(?:export[ \\t]++(?!=))?([^\\s=]++)[ \\t]*+=");
    private static final Pattern AS_IN_YAML = Pattern.compile("[ \\t]*+([\\w.-]++):[ \\t]");
    private static final Pattern BLANK_OR_COMMENT = Pattern.compile("[ \\t]*+(?:#|\\n|\\z)");
    private static final Pattern OPENING_QUOTE = Pattern.compile("[ \\t]*+[\"']");
    private static final Pattern INLINE_COMMENT = Pattern.compile("[ \\t]#");
    private static final Map<Character, Character> ESCAPES =
            Map.of('n', '\n', 'r', '\r', 't', '\t', '"', '"', '\\', '\\', '$', '$');

    private final Map<String, String> values = new LinkedHashMap<>();
    private final List<Variable> variables = new ArrayList<>();
    private final List<Remark> faults = new ArrayList<>();
    private final List<Remark> notes = new ArrayList<>();
    private final String text;
    private final Reader reader;
    private int position;
    private int line = 1;

    private EnvFile(String text, Reader reader) {
        this.reader = reader;
        this.text = text.replace("\r\n", "\n").replace('\r', '\n');
    }

    /** @param bytes UTF-8, or UTF-16 with a byte order mark, as PowerShell writes it */
    public static EnvFile parse(byte[] bytes) {
        return parse(bytes, Reader.SECRETS);
    }

    /** For a plan's variables. Of the result, {@link #values}, with the empty ones, and {@link #faults} count. */
    public static EnvFile forVariables(byte[] bytes) {
        return parse(bytes, Reader.VARIABLES);
    }

    /** Of the result, {@link #variables} and {@link #faults} count. */
    public static EnvFile forCompose(byte[] bytes, boolean raw) {
        return parse(bytes, raw ? Reader.RAW_COMPOSE : Reader.COMPOSE);
    }

    public List<Variable> variables() {
        return List.copyOf(variables);
    }

    private static EnvFile parse(byte[] bytes, Reader reader) {
        try {
            EnvFile file =
                    new EnvFile(IOUtils.toString(new YamlUnicodeReader(new ByteArrayInputStream(bytes))), reader);
            file.readAll();
            return file;
        } catch (IOException e) {
            throw new CommandFailedException(
                    "the file is not UTF-8 or UTF-16; it may be in Windows-1252 (\"ANSI\"): save it as UTF-8", e);
        }
    }

    /** By name, in the file's order, and without the empty ones. */
    public Map<String, String> values() {
        return Collections.unmodifiableMap(values);
    }

    public List<Remark> faults() {
        return List.copyOf(faults);
    }

    /** What is not taken as its author may expect. They hold names, so show them only if there is no fault. */
    public List<Remark> notes() {
        return List.copyOf(notes);
    }

    private void readAll() {
        while (position < text.length()) {
            int start = position;
            if (!at(BLANK_OR_COMMENT, position).lookingAt()) {
                readAssignment();
            }
            position = Math.min(endOfLine() + 1, text.length());
            line += lineBreaks(start, position);
        }
    }

    private void readAssignment() {
        Matcher assignment = at(
                (reader == Reader.COMPOSE || reader == Reader.VARIABLES)
                                && at(AS_IN_YAML, position).lookingAt()
                        ? AS_IN_YAML
                        : ASSIGNMENT,
                position);
        Matcher alone = at(NAME_ALONE, position);
        if (reader != Reader.SECRETS && reader != Reader.VARIABLES && alone.lookingAt()) {
            variables.add(new Variable(alone.group(1), null, line));
            return;
        } else if (!assignment.lookingAt()) {
            fault("expected NAME=VALUE; a value of several lines needs quotes");
            return;
        }
        String name = assignment.group(1);
        if (reader == Reader.SECRETS && !SecretRules.isName(name)) {
            fault(SecretRules.EXPECTED_NAME);
        }
        position = assignment.end();
        Matcher quote = at(OPENING_QUOTE, position);
        if (reader == Reader.RAW_COMPOSE) {
            variables.add(
                    new Variable(name, text.substring(position, endOfLine()).replace("$", "$$"), line));
        } else if (quote.lookingAt()) {
            position = quote.end();
            readQuoted(name, text.charAt(position - 1));
        } else {
            String value = INLINE_COMMENT.split(text.substring(position, endOfLine()), 2)[0].strip();
            take(name, value, value);
            // They quote for Node's dotenv, run a command in a shell, and are text for Compose.
            if (value.startsWith("`")) {
                note(name + " is taken with its backticks; only ' and \" quote");
            }
        }
    }

    private void readQuoted(String name, char quote) {
        StringBuilder value = new StringBuilder();
        StringBuilder template = new StringBuilder();
        int next = position;
        for (; next < text.length() && text.charAt(next) != quote; next++) {
            boolean escaped = isEscape(next, quote);
            next += escaped ? 1 : 0;
            char character = escaped ? ESCAPES.getOrDefault(text.charAt(next), quote) : text.charAt(next);
            value.append(character);
            template.append(character == '$' && (escaped || quote == '\'') ? "$$" : character);
        }
        if (next == text.length()) {
            fault("the quote that opens here is never closed");
            return;
        }
        if (at(BLANK_OR_COMMENT, next + 1).lookingAt()) {
            take(name, value.toString(), template.toString());
        } else {
            int lines = lineBreaks(position, next);
            fault("expected nothing but a comment after the closing quote"
                    + (lines == 0 ? "" : " in line " + (line + lines)));
        }
        position = next;
    }

    /** In single quotes the only escape is {@code \'}, and not where it ends the line, as in {@code 'C:\temp\'}. */
    private boolean isEscape(int index, char quote) {
        if (text.charAt(index) != '\\' || index + 1 == text.length()) {
            return false;
        }
        char escaped = text.charAt(index + 1);
        return quote == '"'
                ? ESCAPES.containsKey(escaped)
                : escaped == quote && !at(BLANK_OR_COMMENT, index + 2).lookingAt();
    }

    private void take(String name, String value, String template) {
        if (reader == Reader.VARIABLES) {
            values.put(name, value);
            return;
        }
        variables.add(new Variable(name, template, line));
        if (value.indexOf('\0') >= 0) {
            fault("expected UTF-8 text without NUL characters; put other bytes into Base64");
        } else if (SecretRules.body(value).length > SecretRules.MOST_BYTES) {
            fault("expected a value of at most " + Units.bytes(SecretRules.MOST_BYTES));
        }
        if (values.remove(name) != null) {
            note(name + " comes again, and this line counts");
        }
        if (value.isEmpty()) {
            note("skipped " + name + ", which is empty");
            return;
        }
        if (template.replace("$$", "").contains("${")) {
            note(name + " is taken as it is written; ${...} is not expanded");
        }
        values.put(name, value);
    }

    private Matcher at(Pattern pattern, int index) {
        return pattern.matcher(text).region(index, text.length());
    }

    private int endOfLine() {
        int end = text.indexOf('\n', position);
        return end < 0 ? text.length() : end;
    }

    private int lineBreaks(int from, int to) {
        return (int) text.substring(from, to).chars().filter(c -> c == '\n').count();
    }

    private void fault(String message) {
        faults.add(new Remark(line, message));
    }

    private void note(String message) {
        notes.add(new Remark(line, message));
    }
}
