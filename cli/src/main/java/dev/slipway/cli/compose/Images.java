package dev.slipway.cli.compose;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A service's {@code image} or {@code build}.
 *
 * @param planFolder what the plan's paths start from
 */
record Images(List<Service> services, Sources sources, Path planFolder) {

    private static final Pattern REPOSITORY =
            Pattern.compile("(?<url>(?:https?://|git://|ssh://|git@)[^#]+)(?:#(?<ref>[^:]*)(?::(?<folder>.*))?)?");

    void write(Service service) {
        Optional<String> image = service.keys.text("image");
        // One service often builds the image that others name.
        Optional<Setting> build = service.keys
                .get("build")
                .or(() -> services.stream()
                        .filter(other ->
                                image.isPresent() && other.keys.text("image").equals(image))
                        .flatMap(other -> other.keys.get("build").stream())
                        .findFirst());
        service.put(
                "artifact",
                build.map(found -> artifactOf(found, service))
                        .or(() -> image.map(name -> Map.of("image", name)))
                        .orElseThrow(() -> service.keys.fault("expected 'image' or 'build'")));
    }

    /** Empty for a repository. */
    static Optional<Path> contextOf(Setting build) {
        Setting context = build.get("context").orElse(build);
        String written = context.isText() ? context.text() : ".";
        return REPOSITORY.matcher(written).matches() ? Optional.empty() : Optional.of(context.resolve(written));
    }

    private Map<String, Object> artifactOf(Setting build, Service service) {
        if (build.has("dockerfile_inline")) {
            throw build.fault("save 'dockerfile_inline' as a file, and name it with 'dockerfile'");
        }
        Map<String, Object> keys = new LinkedHashMap<>();
        Optional<Path> folder = contextOf(build);
        if (folder.isPresent()) {
            String path = planFolder.relativize(folder.get()).toString();
            keys.put("path", path.isEmpty() ? "." : path);
        } else {
            Matcher repository = build.get("context").orElse(build).matching(REPOSITORY, "a repository");
            keys.put("url", repository.group("url"));
            Optional.ofNullable(repository.group("ref"))
                    .filter(ref -> !ref.isEmpty())
                    .ifPresent(ref -> keys.put("ref", ref));
            Optional.ofNullable(repository.group("folder")).ifPresent(below -> keys.put("context", below));
        }
        build.get("dockerfile")
                .ifPresent(file -> keys.put(
                        "dockerfile",
                        folder.map(context -> within(context, file)).orElseGet(file::text)));
        build.text("target").ifPresent(target -> keys.put("target", target));
        Map<String, String> arguments = new LinkedHashMap<>();
        build.entries("args")
                .forEach((name, value) -> (value.isMissing()
                                ? sources.variables().valueOf(name).map(value::reveal)
                                : Optional.of(value.text()))
                        .ifPresent(text -> arguments.put(name, text)));
        Map<String, String> secrets = new LinkedHashMap<>();
        for (Setting use : build.items("secrets")) {
            String reference = sources.secrets().keep(sources.contentOf("secrets", use), service);
            secrets.put(
                    use.text("target").orElse(Sources.nameOf(use)),
                    reference.substring("${secret:".length(), reference.length() - 1));
        }
        keys.put("env", arguments);
        keys.put("secrets", secrets);
        keys.values().removeIf(Map.of()::equals);
        return Map.of(folder.isPresent() ? "build" : "git", keys);
    }

    private static String within(Path context, Setting dockerfile) {
        Path file = context.resolve(dockerfile.text()).normalize();
        if (!file.startsWith(context)) {
            throw dockerfile.fault("expected a Dockerfile inside the build's context, which is all that is uploaded");
        }
        return context.relativize(file).toString();
    }
}
