package dev.slipway.cli.compose;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a service runs, as whom, and with which variables. */
record Programs(Sources sources) {

    /** One piece of a word, as a shell reads it. */
    private static final Pattern PIECE = Pattern.compile(
            "(?s)(?<space>\\s+)|'(?<single>[^']*+)'|\"(?<double>(?:[^\"\\\\]++|\\\\.)*+)\"|\\\\(?<escaped>.)|(?<plain>[^\\s'\"\\\\]++)");

    private static final Pattern ABSOLUTE = Pattern.compile("/.*");

    void write(Service service) {
        Optional<List<String>> entrypoint = service.keys.get("entrypoint").map(Programs::words);
        Optional<List<String>> command = service.keys.get("command").map(Programs::words);
        List<String> arguments = command.orElse(List.of());
        if (entrypoint.filter(List::isEmpty).isPresent() && !arguments.isEmpty()) {
            service.put("command", arguments);
        } else {
            service.put("command", entrypoint.orElse(List.of()));
            service.put("args", arguments);
            if (entrypoint.orElse(List.of()).isEmpty() && arguments.isEmpty()) {
                Stream.of("entrypoint", "command")
                        .forEach(key -> service.keys
                                .get(key)
                                .ifPresent(empty ->
                                        empty.leaveOut("the image's own cannot be cleared without naming another")));
            }
        }
        Stream.of(entrypoint, command).flatMap(Optional::stream).forEach(service.texts::addAll);
        // As in Docker, an empty half of ${UID}:${GID} stands for root, or for the user's own group.
        service.keys
                .text("user")
                .ifPresent(user ->
                        service.put("user", user.replaceFirst("^:", "0:").replaceFirst(":$", "")));
        service.keys
                .get("working_dir")
                .filter(folder -> !folder.text().isBlank())
                .ifPresent(folder -> service.put(
                        "workingDir",
                        folder.matching(ABSOLUTE, "an absolute path").group()));
        service.keys.flag("init").filter(init -> !init).ifPresent(init -> service.put("init", false));
        writeVariables(service);
    }

    /** No shell runs them, as in Compose. */
    static List<String> words(Setting command) {
        if (!command.isText()) {
            return command.items().stream().map(Setting::text).toList();
        }
        List<String> words = new ArrayList<>();
        String line = command.text();
        Matcher piece = PIECE.matcher(line);
        for (boolean inAWord = false; piece.regionStart() < line.length(); piece.region(piece.end(), line.length())) {
            if (!piece.lookingAt()) {
                throw command.fault("a quote is never closed");
            }
            Optional<String> text = Optional.ofNullable(piece.group("double"))
                    .map(quoted -> quoted.replaceAll("(?s)\\\\(.)", "$1"))
                    .or(() -> Stream.of("single", "escaped", "plain")
                            .map(piece::group)
                            .filter(Objects::nonNull)
                            .findFirst());
            if (text.isPresent()) {
                words.add((inAWord ? words.remove(words.size() - 1) : "") + text.get());
            }
            inAWord = text.isPresent();
        }
        return words;
    }

    private void writeVariables(Service service) {
        Map<String, Text> variables = new LinkedHashMap<>();
        for (Setting entry : service.keys.items("env_file")) {
            Setting path = entry.get("path").orElse(entry);
            Path file = path.resolve(path.text());
            boolean raw = entry.text("format").filter("raw"::equals).isPresent();
            if (entry.flag("required").orElse(true) || Files.exists(file)) {
                variables.putAll(
                        VariableFiles.read(file, raw, sources.variables().fallingBackOn(variables)));
            }
        }
        service.keys.entries("environment").forEach((name, value) -> {
            variables.remove(name);
            (value.isMissing() ? sources.variables().valueOf(name) : Optional.of(value.value()))
                    .ifPresentOrElse(text -> variables.put(name, text), () -> value.leaveOut("it is not set here"));
        });
        Map<String, String> env = new LinkedHashMap<>();
        variables.forEach((name, text) -> {
            env.put(name, sources.secrets().keep(text, service));
            service.variables.put(name, text.plain());
            service.texts.add(text.plain());
        });
        service.variables.forEach((name, host) -> Optional.ofNullable(
                        service.variables.get(name.replaceFirst("(?i)HOST(NAME)?$", "PORT")))
                .filter(port -> !port.equals(host))
                .ifPresent(port -> service.texts.add(host + ":" + port)));
        service.put("env", env);
    }
}
