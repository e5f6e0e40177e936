package dev.slipway.cli.starter;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.document.Label;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One container, with the ports and volumes that the Dockerfile's last stage declares. */
final class DockerfileStarter {

    private static final Pattern REFERENCE = Pattern.compile("\\$\\{?(\\w+)(?::?-([^}]*))?}?");
    private static final Pattern PORT = Pattern.compile("(?i)([1-9]\\d{0,4})(?:/(tcp|udp))?");
    private static final Pattern WEB_PORT = Pattern.compile("80|30\\d\\d|4[0-2]00|50[0-9]\\d|8\\d{3}|90\\d\\d");
    private static final int MOST_OF_EACH = 20;
    private static final int LONGEST_VALUE = 1_000;

    private DockerfileStarter() {}

    static Draft draft(ProjectFolder folder, String file) {
        Stage stage = lastStageOf(folder.text(file))
                .orElseThrow(() -> new CommandFailedException(
                        "expected a FROM line in " + folder.root().resolve(file)));
        Yaml yaml = new Yaml()
                .workload(stage.ports.isEmpty() ? "app" : "web")
                .line("type: container")
                .line("artifact:")
                .line(
                        "  build: {path: " + folder.inPlan("")
                                + (file.equals("Dockerfile") ? "" : ", dockerfile: " + file) + "}",
                        "a node builds it, from what .dockerignore leaves");
        writePorts(stage, yaml);
        if (!stage.volumes.isEmpty()) {
            yaml.line("volumes:", "these outlast versions");
            Set<String> names = new HashSet<>();
            for (String path : stage.volumes.stream().limit(MOST_OF_EACH).toList()) {
                String name = Label.of(path);
                yaml.line("  "
                        + Yaml.scalar(
                                !name.isEmpty() && names.add(name)
                                        ? name
                                        : "volume-" + Integer.toHexString(path.hashCode()))
                        + ": " + Yaml.scalar(path));
            }
        }
        List<String> notes = new ArrayList<>(
                List.of("A container needs a node with Podman; 'slipway doctor' tells whether this machine has it."));
        if (stage.ports.isEmpty()) {
            notes.add(file + " has no EXPOSE with a number, so the plan gives it no port.");
        }
        return new Draft("a " + file, yaml.toString(), List.of(), List.of(), List.of(), notes);
    }

    private static void writePorts(Stage stage, Yaml yaml) {
        if (stage.ports.isEmpty()) {
            yaml.line("# If it is a server, name the port that it listens on:")
                    .line("# ports: {http: {target: 80}}")
                    .line("# health: {tcp: http}");
            return;
        }
        List<Port> ports = stage.ports.stream().limit(MOST_OF_EACH).toList();
        List<Port> tcp = ports.stream().filter(port -> !port.udp()).toList();
        Optional<Port> web = tcp.stream()
                .filter(port ->
                        WEB_PORT.matcher(Integer.toString(port.number())).matches())
                .findFirst();
        Function<Port, String> name =
                port -> web.equals(Optional.of(port)) ? "http" : (port.udp() ? "udp-" : "tcp-") + port.number();
        yaml.line("ports:", "each gets a free port on its node. Add stable: 8080 for an address that stays");
        ports.forEach(port -> yaml.line(
                "  " + name.apply(port) + ": {target: " + port.number() + (port.udp() ? ", protocol: udp}" : "}")));
        if (stage.hasCheck) {
            yaml.line("# The image's HEALTHCHECK says when it is up.");
        } else {
            web.or(() -> tcp.stream().findFirst())
                    .ifPresent(port ->
                            yaml.line("health: {tcp: " + name.apply(port) + "}", "or a page, as in {http: /healthz}"));
        }
    }

    private static Optional<Stage> lastStageOf(String dockerfile) {
        Map<String, Stage> named = new HashMap<>();
        Map<String, String> values = new HashMap<>();
        Stage stage = null;
        for (String line : dockerfile
                .replaceAll("(?m)^\\h*+#.*\\n?", "")
                .replaceAll("\\\\\\h*\\n", " ")
                .split("\n")) {
            List<String> words = Stream.of(line.split("[\\s\\[\\],]+"))
                    .filter(word -> !word.isEmpty())
                    .map(word -> word.replaceAll("[\"']", ""))
                    .toList();
            if (words.size() < 2) {
                continue;
            }
            String instruction = words.get(0).toUpperCase(Locale.ROOT);
            List<String> arguments = words.stream()
                    .skip(1)
                    .filter(word -> !word.startsWith("--"))
                    .map(word -> expand(word, values))
                    .toList();
            if (instruction.equals("ARG") || instruction.equals("ENV")) {
                assign(arguments, values);
            } else if (instruction.equals("FROM")
                    && (arguments.size() == 1
                            || (arguments.size() == 3 && arguments.get(1).equalsIgnoreCase("as")))) {
                stage = new Stage(named.get(arguments.get(0).toLowerCase(Locale.ROOT)));
                if (arguments.size() == 3) {
                    named.put(arguments.get(2).toLowerCase(Locale.ROOT), stage);
                }
            } else if (stage != null) {
                stage.note(instruction, arguments);
            }
        }
        return Optional.ofNullable(stage);
    }

    private static void assign(List<String> arguments, Map<String, String> values) {
        if (arguments.size() == 2 && !arguments.get(0).contains("=")) {
            values.put(arguments.get(0), arguments.get(1));
        }
        arguments.stream()
                .map(argument -> argument.split("=", 2))
                .filter(parts -> parts.length == 2)
                .forEach(parts -> values.put(parts[0], parts[1]));
    }

    /** A reference to something unknown stays, and so makes no port and no volume. */
    private static String expand(String word, Map<String, String> values) {
        if (word.length() > LONGEST_VALUE) {
            return "$";
        }
        String expanded = REFERENCE
                .matcher(word)
                .replaceAll(found -> Matcher.quoteReplacement(values.getOrDefault(
                        found.group(1), Objects.requireNonNullElse(found.group(2), found.group()))));
        return expanded.length() > LONGEST_VALUE ? "$" : expanded;
    }

    private record Port(int number, boolean udp) {}

    private static final class Stage {
        final Set<Port> ports = new LinkedHashSet<>();
        final Set<String> volumes = new LinkedHashSet<>();
        boolean hasCheck;

        Stage(@Nullable Stage base) {
            if (base != null) {
                ports.addAll(base.ports);
                volumes.addAll(base.volumes);
                hasCheck = base.hasCheck;
            }
        }

        void note(String instruction, List<String> arguments) {
            switch (instruction) {
                case "EXPOSE" ->
                    arguments.stream()
                            .map(PORT::matcher)
                            .filter(Matcher::matches)
                            .map(port ->
                                    new Port(Integer.parseInt(port.group(1)), "udp".equalsIgnoreCase(port.group(2))))
                            .filter(port -> port.number() <= 65_535)
                            .forEach(ports::add);
                case "VOLUME" ->
                    arguments.stream()
                            .filter(path -> path.matches("/[^$:]+"))
                            .map(path -> path.replaceFirst("/$", ""))
                            .forEach(volumes::add);
                case "HEALTHCHECK" -> hasCheck = arguments.stream().limit(1).noneMatch("none"::equalsIgnoreCase);
                default -> {}
            }
        }
    }
}
