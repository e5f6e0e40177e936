package dev.slipway.node.driver.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.driver.container.oci.Registries;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** As much of a Dockerfile as it takes to find the images that it names. The worker pulls those, under its own rules. */
final class Dockerfile {

    private static final int MAX_BYTES = 1 << 20;

    private static final Pattern ESCAPE = Pattern.compile("(?i)\\A(?:#\\h*\\w+\\h*=.*\\n)*?#\\h*escape\\h*=\\h*(`)");
    private static final Pattern FROM =
            Pattern.compile("(?is)FROM(?:\\s+--\\S+)*\\s+(?<image>\\S+)(?:\\s+AS\\s+(?<stage>\\S+))?\\s*");
    private static final Pattern OPTIONS = Pattern.compile("(?i)(?:COPY|RUN)(?:\\s+--\\S+)++");
    private static final Pattern FROM_OPTION = Pattern.compile("(?i)(?:--|[,=])from=\"?(?<image>[^\\s,\"]+)");
    private static final Pattern BIND_MOUNT = Pattern.compile("--mount=(?!\\S*type=(?:cache|secret|ssh|tmpfs))");
    private static final Pattern ARGUMENT = Pattern.compile("(\\w+)(?:=(?:\"([^\"]*)\"|'([^']*)'|(\\S*)))?");
    private static final Pattern VARIABLE = Pattern.compile("\\$(?:(\\w+)|\\{(\\w+)(?::?([-+])([^}]*))?})");
    private static final Pattern HEREDOC = Pattern.compile("(?<=\\s|\\d)<<-?([\"']?)([A-Za-z_][\\w.-]*)\\1(?=\\s|$)");

    /** Gives the name under which the build finds an image. */
    interface Images {
        String localName(String reference) throws StepFailure, IOException, InterruptedException;
    }

    private record Instruction(String text, List<String> documents, int stage) {}

    private record Use(int instruction, int start, int end, String name) {}

    private final Map<String, String> given;
    private final Map<String, String> arguments = new HashMap<>();
    private final List<Instruction> instructions = new ArrayList<>();
    private final List<String> stages = new ArrayList<>();
    private final List<Use> uses = new ArrayList<>();
    private final String escape;

    /** @param given the build's arguments */
    Dockerfile(Path file, Map<String, String> given) throws StepFailure, IOException {
        if (Files.size(file) > MAX_BYTES) {
            throw new StepFailure(
                    ErrorCode.BUILD_FAILED, "expected a Dockerfile of at most 1 MiB and found a larger one");
        }
        this.given = given;
        String text = new String(Files.readAllBytes(file), UTF_8).replaceFirst("\\A\uFEFF", "");
        escape = ESCAPE.matcher(text.replace("\r", "")).lookingAt() ? "`" : "\\";
        Iterator<String> lines = text.lines().iterator();
        while (lines.hasNext()) {
            read(joined(lines), lines);
        }
        if (stages.isEmpty()) {
            throw new StepFailure(ErrorCode.BUILD_FAILED, "expected a FROM in the Dockerfile and found none");
        }
    }

    /** Its text with local names for the images of the stages that the target needs. Null stands for the last stage. */
    String localised(@Nullable String target, Images images) throws StepFailure, IOException, InterruptedException {
        int last = target == null ? stages.size() - 1 : stages.indexOf(target.toLowerCase(Locale.ROOT));
        if (last < 0) {
            throw new StepFailure(
                    ErrorCode.BUILD_FAILED, "expected the stage " + target + " in the Dockerfile and found none");
        }
        Set<Integer> needed = new HashSet<>(Set.of(last));
        List<StringBuilder> texts = instructions.stream()
                .map(instruction -> new StringBuilder(instruction.text))
                .toList();
        Map<String, String> local = new HashMap<>();
        // From the end, since a stage needs only earlier ones, and so that the places of those to come stay true.
        for (int i = uses.size() - 1; i >= 0; i--) {
            Use use = uses.get(i);
            int own = instructions.get(use.instruction).stage;
            int stage = use.name.matches("\\d{1,4}")
                    ? Integer.parseInt(use.name)
                    : stages.subList(0, own).indexOf(use.name.toLowerCase(Locale.ROOT));
            if (needed.contains(own) && stage >= 0) {
                needed.add(stage);
            } else if (needed.contains(own) && !use.name.equals("scratch")) {
                if (!local.containsKey(use.name)) {
                    local.put(use.name, images.localName(use.name));
                }
                texts.get(use.instruction).replace(use.start, use.end, local.get(use.name));
            }
        }
        var localised = new StringBuilder(escape.equals("`") ? "# escape=`\n" : "");
        for (int i = 0; i < texts.size(); i++) {
            localised.append(texts.get(i)).append('\n');
            instructions.get(i).documents.forEach(line -> localised.append(line).append('\n'));
        }
        return localised.toString();
    }

    /** Whether some RUN has a bind mount, which is what a mount without a type is. */
    boolean mountsSources() {
        return instructions.stream()
                .flatMap(instruction ->
                        OPTIONS.matcher(instruction.text).results().limit(1))
                .anyMatch(options -> BIND_MOUNT.matcher(options.group()).find());
    }

    /** One instruction on one line. Comments and empty lines within it do not end it. */
    private String joined(Iterator<String> lines) {
        var text = new StringBuilder();
        while (lines.hasNext()) {
            String line = lines.next().stripTrailing();
            if (line.endsWith(escape) && !line.strip().startsWith("#")) {
                text.append(line, 0, line.length() - 1);
            } else if (!line.isEmpty() && !line.strip().startsWith("#")) {
                return text.append(line).toString().strip();
            }
        }
        return text.toString().strip();
    }

    private void read(String text, Iterator<String> lines) {
        Matcher from = FROM.matcher(text);
        Matcher options = OPTIONS.matcher(text);
        if (from.matches()) {
            stages.add(requireNonNullElse(from.group("stage"), "").toLowerCase(Locale.ROOT));
            use(from);
        } else if (options.lookingAt()) {
            for (Matcher option = FROM_OPTION.matcher(options.group()); option.find(); ) {
                use(option);
            }
        } else if (stages.isEmpty() && text.matches("(?is)ARG\\s.*")) {
            ARGUMENT.matcher(text.substring("ARG".length())).results().forEach(this::declare);
        }
        List<String> documents = new ArrayList<>();
        if (text.matches("(?is)(RUN|COPY|ADD)\\s.*")) {
            for (MatchResult document : HEREDOC.matcher(text).results().toList()) {
                for (boolean ended = false; !ended && lines.hasNext(); ) {
                    documents.add(lines.next());
                    ended = documents.get(documents.size() - 1).strip().equals(document.group(2));
                }
            }
        }
        instructions.add(new Instruction(text, documents, stages.size() - 1));
    }

    private void use(Matcher found) {
        if (!stages.isEmpty()) {
            uses.add(new Use(
                    instructions.size(),
                    found.start("image"),
                    found.end("image"),
                    expand(found.group("image")).replace("\"", "")));
        }
    }

    private void declare(MatchResult argument) {
        String usual = Stream.of(argument.group(2), argument.group(3), argument.group(4))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse("");
        arguments.put(argument.group(1), given.getOrDefault(argument.group(1), expand(usual)));
    }

    private String expand(String text) {
        return VARIABLE.matcher(text).replaceAll(variable -> {
            String name = requireNonNullElse(variable.group(1), variable.group(2));
            String value =
                    arguments.getOrDefault(name, name.matches("(TARGET|BUILD)ARCH") ? Registries.architecture() : "");
            boolean replaced = variable.group(3) != null
                    && value.isEmpty() == variable.group(3).equals("-");
            return Matcher.quoteReplacement(replaced ? variable.group(4) : value);
        });
    }
}
