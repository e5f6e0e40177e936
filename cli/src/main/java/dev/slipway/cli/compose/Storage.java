package dev.slipway.cli.compose;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.document.Label;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One service's {@code volumes}, {@code secrets} and {@code configs}. */
final class Storage {

    private static final Pattern SHORT =
            Pattern.compile("(?:(?<source>[^:]+):)?(?<target>/[^:]*)(?::(?<mode>[\\w,]+))?");
    /** What a volume cannot stand in for: parts of the node's system, and single files. */
    private static final Pattern OF_THE_SYSTEM = Pattern.compile(
            "/(etc|var/log)?/?|/(dev|proc|run|sys|var/run|var/lib/docker|(usr/)?lib|usr/s?bin|etc/(localtime|timezone))(/.*)?|.*\\.(sock|conf|ya?ml|json|toml|ini)");

    private static final Pattern FOR_SETTINGS = Pattern.compile("/(etc|usr|docker-entrypoint[^/]*)(/.*)?");

    private static final int MOST_FILES = 100;

    /** @param kind as Compose names it */
    private record Mount(Setting at, String kind, String source, String target, boolean readOnly) {}

    private final Service service;
    private final Sources sources;
    private final Map<String, Service> volumeUsers;
    private final Map<String, String> volumes = new LinkedHashMap<>();
    private final Map<String, String> files = new LinkedHashMap<>();

    /** Where the sources that an image is built from would be mounted over it. */
    private final List<String> ofTheImage = new ArrayList<>();

    /** @param volumeUsers the first service of each named volume, so far */
    Storage(Service service, Sources sources, Map<String, Service> volumeUsers) {
        this.service = service;
        this.sources = sources;
        this.volumeUsers = volumeUsers;
    }

    void write() {
        Map<String, Mount> byTarget = new TreeMap<>();
        for (Setting entry : service.keys.items("volumes")) {
            Mount mount = mountOf(entry);
            Optional.ofNullable(byTarget.put(mount.target, mount)).ifPresent(replaced -> replaced.at.settle());
        }
        for (Mount mount : byTarget.values()) {
            switch (mount.kind) {
                case "volume" -> volume(mount);
                case "bind" -> bind(mount);
                default -> mount.at.leaveOut("a mount of the type " + mount.kind + " has no equivalent");
            }
        }
        Map.of("secrets", "/run/secrets/", "configs", "/")
                .forEach((section, folder) -> service.keys.items(section).forEach(use -> {
                    String target = use.text("target").orElse(Sources.nameOf(use));
                    file(target.startsWith("/") ? target : folder + target, sources.contentOf(section, use));
                }));
        service.put("volumes", volumes);
        service.put("files", new TreeMap<>(files));
    }

    private static Mount mountOf(Setting entry) {
        if (!entry.isText()) {
            return new Mount(
                    entry,
                    entry.text("type").orElse("volume"),
                    entry.text("source").orElse(""),
                    withoutSlash(entry.text("target").orElseThrow(() -> entry.fault("expected 'target'"))),
                    entry.flag("read_only").orElse(false));
        }
        Matcher parts = entry.matching(SHORT, "SOURCE:/PATH, such as data:/var/lib/data");
        String source = requireNonNullElse(parts.group("source"), "");
        return new Mount(
                entry,
                source.matches("[./~].*") ? "bind" : "volume",
                source,
                withoutSlash(parts.group("target")),
                List.of(requireNonNullElse(parts.group("mode"), "").split(",")).contains("ro"));
    }

    private void volume(Mount mount) {
        if (mount.source.isEmpty() && ofTheImage.stream().anyMatch(folder -> mount.target.startsWith(folder + "/"))) {
            mount.at.leaveOut("it only shields the image's files from a mount that is left out");
            return;
        }
        if (!mount.source.isEmpty() && !sources.top().entries("volumes").containsKey(mount.source)) {
            throw mount.at.fault("the top-level 'volumes' has no '" + mount.source + "'");
        }
        Service first = mount.source.isEmpty() ? null : volumeUsers.putIfAbsent(mount.source, service);
        if (first != null) {
            mount.at.remark(
                    "gets a volume of its own, and does not share what " + first.name + " keeps in " + mount.source);
        } else if (mount.readOnly) {
            mount.at.remark("is writable");
        }
        addVolume(mount.source.isEmpty() ? mount.target : mount.source, mount.target);
    }

    /** What an absolute path holds on this machine says nothing of the node, so only a relative one is read. */
    private void bind(Mount mount) {
        Path source = mount.at.resolve(mount.source);
        boolean ofTheProject = !mount.source.matches("[/~].*");
        Optional<Map<String, String>> content = ofTheProject ? contentOf(source, mount.target) : Optional.empty();
        if (Files.exists(source)
                && content.filter(Map::isEmpty).isEmpty()
                && service.keys
                        .get("build")
                        .filter(build -> Copies.brings(build, source, mount.target))
                        .isPresent()) {
            ofTheImage.add(mount.target);
            mount.at.leaveOut("the build copies these files into the image");
        } else if (content.filter(texts -> !texts.isEmpty()).isPresent()) {
            content.get()
                    .forEach((path, text) -> file(
                            path,
                            Text.looksSecret(text)
                                            || path.matches("(?s).*\\.env(\\.\\w+)?")
                                            || sources.secrets().areIn(text)
                                    ? Text.secret(service.workload + path, text)
                                    : Text.of(text)));
            boolean takesData = !mount.readOnly
                    && Files.isDirectory(source)
                    && !FOR_SETTINGS.matcher(mount.target).matches();
            if (takesData) {
                addVolume(mount.target, mount.target);
            }
            mount.at.remark("is copied into the plan's 'files'"
                    + (mount.readOnly ? "" : ", where the container's changes do not last")
                    + (takesData ? "; a volume keeps the files that it adds" : ""));
        } else if (mount.readOnly
                || Files.isRegularFile(source)
                || OF_THE_SYSTEM.matcher(mount.source).matches()) {
            mount.at.leaveOut(
                    ofTheProject
                            ? "it is missing, large or not text; put it into the image"
                            : "a container gets nothing of its node's own files");
        } else {
            addVolume(mount.target, mount.target);
            mount.at.remark("becomes a volume on the node, which starts without what " + mount.source + " holds");
        }
    }

    /** By path in the container. Nothing if it is too much for a plan, or not all of it is text. */
    private static Optional<Map<String, String>> contentOf(Path source, String target) {
        Map<String, String> content = new TreeMap<>();
        try (Stream<Path> found = Files.find(
                source,
                Integer.MAX_VALUE,
                (file, facts) -> !facts.isDirectory()
                        && !String.valueOf(file.getFileName()).matches("\\.(git)?keep|\\.gitignore|\\.DS_Store"))) {
            for (Path file : found.limit(MOST_FILES + 1).toList()) {
                Optional<String> text = Sources.textOf(file);
                if (text.isEmpty()) {
                    return Optional.empty();
                }
                content.put(withoutSlash(target + "/" + source.relativize(file)), text.get());
            }
        } catch (IOException | UncheckedIOException missingOrClosed) {
            return Optional.empty();
        }
        return Optional.of(content)
                .filter(all -> all.size() <= MOST_FILES
                        && all.values().stream().mapToInt(String::length).sum() <= Sources.LARGEST_FILE);
    }

    private void addVolume(String wanted, String target) {
        String name = Label.of(wanted.substring(Math.max(0, wanted.length() - 60)));
        String free = Stream.iterate(1, number -> number + 1)
                .map(number -> (name.isEmpty() ? "data" : name) + (number == 1 ? "" : "-" + number))
                .filter(each -> !volumes.containsKey(each))
                .findFirst()
                .orElseThrow();
        volumes.put(free, target);
    }

    private void file(String path, Text content) {
        files.put(path, sources.secrets().keep(content, service));
        service.texts.add(content.plain());
    }

    private static String withoutSlash(String path) {
        return path.replaceFirst("(?<=.)/+$", "");
    }
}
