package dev.slipway.model;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** Reads YAML 1.2 as events, so that no scalar is ever taken for a number, a date or a boolean. */
final class YamlSyntax {

    private static final Set<String> BLANKS = Set.of("", "~", "null", "Null", "NULL");
    private static final String STANDARD_TAGS = "tag:yaml.org,2002:";

    private static final String NO_BREAK_SPACE = "\u00A0";
    private static final String NO_BREAK_ADVICE =
            "the line has a non-breaking space, as from a web page; replace it with a plain one";

    private YamlSyntax() {}

    static Node read(String text, TreeBuilder tree) {
        LoadSettings settings = LoadSettings.builder()
                .setCodePointLimit(Integer.MAX_VALUE)
                .setBufferSize(text.length() + 2)
                .build();
        var reader = new StreamReader(settings, text);
        try {
            Deque<Boolean> inBraces = new ArrayDeque<>(List.of(false));
            new ParserImpl(settings, reader).forEachRemaining(event -> accept(event, tree, inBraces));
            return tree.root();
        } catch (MarkedYamlEngineException e) {
            throw explain(e, text);
        } catch (ReaderException e) {
            throw new UnreadablePlanException(
                    Encodings.lineAt(text, Math.max(0, text.indexOf(e.getCodePoint()))),
                    "found the control character U+%04X; a plan is text in UTF-8 or UTF-16"
                            .formatted(e.getCodePoint()));
        } catch (YamlEngineException | IllegalArgumentException e) {
            // Such as an escape beyond Unicode, or a version of YAML that there is not.
            throw new UnreadablePlanException(
                    reader.getLine() + 1, "not valid YAML before column " + (reader.getColumn() + 1));
        }
    }

    private static void accept(Event event, TreeBuilder tree, Deque<Boolean> inBraces) {
        int line = event.getStartMark().orElseThrow().getLine() + 1;
        if (event instanceof ScalarEvent scalar) {
            tree.scalar(toNode(scalar, line, inBraces.element()), anchorOf(scalar));
        } else if (event instanceof AliasEvent alias) {
            tree.alias(alias.getAlias().getValue(), line);
        } else if (event instanceof CollectionStartEvent start) {
            start.getTag().ifPresent(tag -> refuseCustomTag(tag, line));
            inBraces.push(start.isFlow());
            tree.begin(start.getEventId() == Event.ID.MappingStart, line, anchorOf(start));
        } else if (event instanceof CollectionEndEvent) {
            inBraces.pop();
            tree.end();
        }
    }

    /** In {@code {HOSTS: a,b}} YAML sees a key {@code b}. It gets no text, so that it is refused and not taken as "". */
    private static Node.Scalar toNode(ScalarEvent scalar, int line, boolean inBraces) {
        scalar.getTag().ifPresent(tag -> refuseCustomTag(tag, line));
        if (scalar.isPlain() && scalar.getValue().startsWith(NO_BREAK_SPACE)) {
            throw new UnreadablePlanException(line, NO_BREAK_ADVICE);
        }
        boolean blank = scalar.isPlain() && scalar.getTag().isEmpty() && BLANKS.contains(scalar.getValue());
        boolean missing = blank && scalar.getValue().isEmpty();
        if (missing && scalar.getAnchor().isPresent()) {
            throw new UnreadablePlanException(
                    line, "YAML takes a value that starts with & for an anchor; put it in quotes");
        }
        return new Node.Scalar(line, missing && inBraces ? null : scalar.getValue(), blank);
    }

    private static @Nullable String anchorOf(NodeEvent event) {
        return event.getAnchor().map(Anchor::getValue).orElse(null);
    }

    private static void refuseCustomTag(String tag, int line) {
        if (!List.of("str", "int", "float", "bool", "seq", "map").contains(tag.replace(STANDARD_TAGS, ""))) {
            throw new UnreadablePlanException(
                    line, "YAML takes a value that starts with ! for a tag; put it in quotes");
        }
    }

    /** SnakeYAML's own message quotes the text, which may be a secret. */
    private static UnreadablePlanException explain(MarkedYamlEngineException e, String text) {
        String context = Objects.requireNonNullElse(e.getContext(), "");
        boolean beganEarlier =
                context.contains("quoted scalar") || context.contains("simple key") || context.contains("flow");
        Mark mark = e.getContextMark()
                .filter(unused -> beganEarlier)
                .or(e::getProblemMark)
                .orElseThrow();
        List<String> lines = text.lines().limit(mark.getLine() + 1L).toList();
        if (!lines.isEmpty() && lines.get(0).strip().startsWith("//")) {
            return new UnreadablePlanException(1, "found a // comment; YAML's start with #, and JSON has none");
        }
        if (lines.size() > 1 && lines.get(lines.size() - 2).contains(":" + NO_BREAK_SPACE)) {
            return new UnreadablePlanException(lines.size() - 1, NO_BREAK_ADVICE);
        }
        String line = mark.getLine() < lines.size() ? lines.get(mark.getLine()) : "";
        return new UnreadablePlanException(
                mark.getLine() + 1,
                "not valid YAML at column " + (mark.getColumn() + 1) + ": "
                        + advice(context + " " + e.getProblem(), line));
    }

    private static String advice(String problem, String line) {
        if (problem.contains("TAB")) {
            return "found a tab; YAML is indented and spaced with spaces";
        } else if (line.contains(NO_BREAK_SPACE)) {
            return NO_BREAK_ADVICE;
        } else if (line.startsWith("```")) {
            return "found a Markdown fence; remove the lines with ```";
        } else if (problem.contains("escape")) {
            return "a backslash in double quotes starts an escape; double it, or use single quotes";
        } else if (problem.contains("quoted scalar")) {
            return "this quote is never closed";
        } else if (problem.contains("flow") && line.contains("${")) {
            return "inside [ ] or { }, a value with ${NAME} must be in quotes";
        } else if (problem.contains("flow")) {
            return "a [ or { is not closed, or a comma is missing";
        } else if (problem.contains("simple key")) {
            return "expected 'key: value', with a space after the colon";
        } else if (problem.contains("mapping values are not allowed")) {
            return "unexpected ': '; check the indentation and the colon on the line before, or put the value in quotes";
        } else if (problem.contains("block mapping") || problem.contains("block collection")) {
            return "the indentation does not match the lines above, or text follows a closing quote or bracket";
        }
        return "unexpected character; a value that starts with punctuation must be in quotes";
    }
}
