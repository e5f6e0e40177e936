package dev.slipway.cli.document;

import dev.slipway.cli.api.CommandFailedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** What a build's folder keeps out of its upload. The last pattern that matches a path, or a folder above it, decides. */
final class DockerIgnore implements FolderArchive.Filter {

    private static final Pattern PIECE = Pattern.compile("\\*\\*/?|\\\\.|\\[[^]]+]|.");

    private record Rule(boolean keeps, String written, Pattern pattern) {}

    private final List<Rule> rules = new ArrayList<>();
    private final String name;

    /** The Dockerfile is always kept, and the node applies the same file of rules once more. */
    DockerIgnore(Path folder, String dockerfile) throws IOException {
        this(folder.resolve(nameOfRules(folder, dockerfile)));
        add(true, dockerfile);
        add(true, nameOfRules(folder, dockerfile));
    }

    private DockerIgnore(Path file) throws IOException {
        name = String.valueOf(file.getFileName());
        if (Files.isRegularFile(file)) {
            IOUtils.readLines(new YamlUnicodeReader(new ByteArrayInputStream(Files.readAllBytes(file)))).stream()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(String::strip)
                    .forEach(line -> add(line.startsWith("!"), line.replaceFirst("^!\\s*", "")));
        }
    }

    /** For a folder that is uploaded as it is, whose {@code .slipwayignore} has the same syntax. */
    static FolderArchive.Filter ofArtifact(Path folder) throws IOException {
        Path file = folder.resolve(Uploader.IGNORE_FILE);
        if (!Files.isRegularFile(file)) {
            return FolderArchive.ALL;
        }
        var ignore = new DockerIgnore(file);
        ignore.add(false, Uploader.IGNORE_FILE);
        return ignore;
    }

    private static String nameOfRules(Path folder, String dockerfile) {
        return Files.isRegularFile(folder.resolve(dockerfile + ".dockerignore"))
                ? dockerfile + ".dockerignore"
                : ".dockerignore";
    }

    @Override
    public boolean keeps(String path) {
        return rules.stream()
                .filter(rule -> rule.pattern.matcher(path).matches())
                .reduce((earlier, later) -> later)
                .map(Rule::keeps)
                .orElse(true);
    }

    @Override
    public boolean mayKeepBelow(String folder) {
        return keeps(folder)
                || rules.stream()
                        .anyMatch(rule -> rule.keeps
                                && (rule.written.startsWith(folder + "/")
                                        || rule.written.matches(".*[*?\\[].*/.*|.*\\*\\*.*")));
    }

    private void add(boolean keeps, String written) {
        String path = Path.of("/" + written).normalize().toString().substring(1);
        String expression = PIECE.matcher(path)
                .results()
                .map(piece -> expressionOf(piece.group()))
                .collect(Collectors.joining());
        try {
            rules.add(new Rule(keeps, path, Pattern.compile("(?s)" + expression + "(/.*)?")));
        } catch (PatternSyntaxException e) {
            throw new CommandFailedException("cannot read the pattern " + written + " in " + name, e);
        }
    }

    private static String expressionOf(String piece) {
        return switch (piece) {
            case "**/" -> "(.*/)?";
            case "**" -> ".*";
            case "*" -> "[^/]*";
            case "?" -> "[^/]";
            default -> piece.matches("\\[.+]") ? piece : Pattern.quote(piece.replaceFirst("^\\\\(?=.)", ""));
        };
    }
}
