package dev.slipway.cli.document;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.RefusedException;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Units;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.resolver.ScalarResolver;
import org.snakeyaml.engine.v2.schema.JsonSchema;

/**
 * A plan or a workload in a user's file. It is sent byte for byte, so that the gateway's faults have true lines, and is
 * read here only for its environment and its paths. If it cannot be read it has neither, and the gateway says why.
 */
public final class Document {

    private static final int MAX_BYTES = 16 << 20;
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{var:(\\w+)}");

    private final String name;
    private final Path folder;
    private final byte[] bytes;
    private final String text;
    private final Json content;

    private Document(String name, Path folder, byte[] bytes) {
        this.name = name;
        this.folder = folder;
        this.bytes = bytes;
        this.text = decode(bytes);
        this.content = Json.tryParse(text.getBytes(UTF_8)).orElseGet(() -> parseYaml(text));
    }

    /** @param file {@code -} for standard input */
    public static Document read(Path file) {
        try {
            if (file.toString().equals("-")) {
                return new Document("<stdin>", Path.of(""), readWithinLimit(System.in, file));
            }
            try (InputStream in = Files.newInputStream(file)) {
                return new Document(file.toString(), file.resolveSibling(""), readWithinLimit(in, file));
            }
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(file, e);
        }
    }

    /** The one that it names. A plan that names none is for the one that its file is named after, as in shop.yaml. */
    public Optional<String> environment() {
        if (content.has("workloads") && !content.has("environment")) {
            return Optional.of(name.replaceFirst("^.*/", "").replaceFirst("\\.[^.]*$", ""));
        }
        return Optional.ofNullable(content.get("environment").unwrap())
                .filter(value -> value instanceof String || value instanceof Number)
                .map(value -> trim(value.toString()))
                .filter(environment -> !environment.isEmpty());
    }

    /** The environments that have {@code overrides}. */
    public Set<String> overridden() {
        return content.map("overrides").keySet();
    }

    public String name() {
        return name;
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    /** @param dockerfile set for the folder of a build */
    public record Upload(String path, @Nullable String dockerfile) {

        /** What the plan's parser looks it up by. */
        public String key() {
            return (dockerfile == null ? "" : "build:" + dockerfile + ":") + path;
        }
    }

    /** Each {@code artifact.path} and {@code artifact.build.path} that this environment gets, whether this is a plan or one workload. */
    public List<Upload> uploads(String environment, Map<String, String> variables) {
        Json overrides = content.get("overrides").get(environment).get("workloads");
        Stream<Json> workloads = Json.object()
                .with("all", merged(content.get("workloads").unwrap(), overrides.unwrap()))
                .map("all")
                .values()
                .stream();
        return Stream.concat(Stream.of(content), workloads)
                .map(workload -> workload.get("artifact"))
                .map(artifact -> artifact.has("build")
                        ? new Upload(
                                word(artifact.get("build"), "path", ""),
                                word(artifact.get("build"), "dockerfile", "Dockerfile"))
                        : new Upload(word(artifact, "path", ""), null))
                // The gateway says which variable is missing.
                .filter(upload -> VARIABLE.matcher(upload.path + upload.dockerfile)
                        .results()
                        .allMatch(found -> variables.containsKey(found.group(1))))
                .map(upload -> new Upload(
                        filled(upload.path, variables),
                        upload.dockerfile == null ? null : filled(upload.dockerfile, variables)))
                .filter(upload -> !upload.path.isEmpty())
                .distinct()
                .toList();
    }

    /** As the gateway lays an override over a plan: mappings are merged, null removes, and all else replaces. */
    private static @Nullable Object merged(@Nullable Object base, @Nullable Object override) {
        if (!(base instanceof Map<?, ?> own) || !(override instanceof Map<?, ?> changes)) {
            return override == null ? base : override;
        }
        Map<Object, @Nullable Object> result = new LinkedHashMap<>(own);
        changes.forEach((key, change) -> result.put(key, change == null ? null : merged(own.get(key), change)));
        return result;
    }

    private static String filled(String text, Map<String, String> variables) {
        return trim(VARIABLE.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(variables.getOrDefault(found.group(1), ""))));
    }

    /** What relative paths start from. */
    Path folder() {
        return folder;
    }

    /** The file's name, and the line that names this path if it can be told. */
    String placeOf(String path) {
        List<String> lines = text.lines().toList();
        return IntStream.range(0, lines.size())
                .filter(i -> lines.get(i).contains("path")
                        && lines.get(i).contains(path)
                        && !lines.get(i).strip().startsWith("#"))
                .mapToObj(i -> name + ":" + (i + 1))
                .findFirst()
                .orElse(name);
    }

    /** Faults in the answer are worded as a compiler would, {@code file:line: message}, so that editors can go there. */
    public Json send(Gateway gateway, String method, Route route) {
        try {
            return gateway.send(method, route, bytes);
        } catch (RefusedException e) {
            List<Json> faults = e.problem().list("errors");
            if (faults.stream().noneMatch(fault -> fault.has("line"))) {
                throw e;
            }
            throw e.reworded(faults.stream()
                    .map(fault -> describe(name, fault))
                    .collect(joining("\n", name + " has " + Units.count(faults.size(), "fault") + "\n", "")));
        }
    }

    /** @param fault as the API has them */
    public static String describe(String name, Json fault) {
        String line = fault.has("line") ? ":" + fault.number("line") : "";
        String path = fault.text("path").isEmpty() ? "" : fault.text("path") + ": ";
        return name + line + ": " + path + fault.text("message");
    }

    private static byte[] readWithinLimit(InputStream in, Path file) throws IOException {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw new CommandFailedException(file + " is over " + Units.bytes(MAX_BYTES) + ", too large to be a plan");
        }
        return bytes;
    }

    /** Empty if it is no text, which the gateway then says with its line. */
    private static String decode(byte[] bytes) {
        try {
            return IOUtils.toString(new YamlUnicodeReader(new ByteArrayInputStream(bytes)));
        } catch (IOException e) {
            return "";
        }
    }

    /** With which scalars stay as they were typed. */
    public static LoadSettings settingsFor(String text) {
        return LoadSettings.builder()
                .setSchema(new TextSchema())
                .setAllowDuplicateKeys(true)
                .setMaxAliasesForCollections(Integer.MAX_VALUE)
                .setCodePointLimit(MAX_BYTES)
                .setBufferSize(text.length() + 2)
                .build();
    }

    private static Json parseYaml(String text) {
        Load yaml = new Load(settingsFor(text));
        try {
            return StreamSupport.stream(yaml.loadAllFromString(text).spliterator(), false)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .map(Json::of)
                    .orElseGet(Json::object);
        } catch (RuntimeException | StackOverflowError unreadable) {
            return Json.object();
        }
    }

    private static String word(Json section, String key, String usual) {
        return section.get(key).unwrap() instanceof String text ? trim(text) : usual;
    }

    private static String trim(String text) {
        return text.replace('\u00A0', ' ').strip();
    }

    /** Leaves scalars as they were typed, as the gateway does. */
    private static final class TextSchema extends JsonSchema {

        @Override
        public ScalarResolver getScalarResolver() {
            return (value, plain) -> switch (plain ? value : "quoted") {
                case "<<" -> Tag.MERGE;
                case "", "~", "null", "Null", "NULL" -> Tag.NULL;
                default -> Tag.STR;
            };
        }
    }
}
