package dev.slipway.model;

import dev.slipway.schemas.plan.Build;
import dev.slipway.schemas.plan.SecretNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the keys of {@code git} and {@code build} that say how to build. */
final class BuildReader {

    static final String DOCKERFILE = "Dockerfile";

    private static final Pattern INSIDE = Pattern.compile("(?!/)(?!(?:.*/)?\\.\\.(?:/|$))[^\\\\\\p{Cc}]{1,1024}");
    private static final Pattern CACHE = Pattern.compile("~?(/(?!\\.\\.?(/|$))[^/:,\\\\\\p{Cc}]{1,255}){1,16}/?");
    private static final Pattern STAGE = Pattern.compile("[A-Za-z0-9][\\w.-]{0,127}");
    private static final int MOST_CACHES = 16;

    private BuildReader() {}

    static Optional<String> inside(Field field) {
        return field.matching(INSIDE, "a path inside the checkout, without '..' or a leading /");
    }

    /** Null if all of it has its default. */
    static @Nullable Build ofCommit(Section git, boolean forAContainer) {
        if (forAContainer) {
            git.forbid(
                    "does not apply to a container, which is built from its Dockerfile and keeps its layers as a cache",
                    "build",
                    "output",
                    "image",
                    "cache");
            return ofDockerfile(git);
        }
        git.forbid("needs 'type: container'", "dockerfile", "context", "target");
        if (git.lacks("build")) {
            git.forbid("needs 'build', the command that it is for", "env", "secrets", "cache", "image");
        }
        String image = git.get("image").flatMap(SourceReader::imageName).orElse(null);
        Build build = withVariables(git)
                .setImage(image)
                .setCache(git.get("cache")
                        .map(cache -> caches(cache, git.lacks("image")))
                        .orElse(List.of()))
                .build();
        return build.equals(Build.newBuilder().build()) ? null : build;
    }

    static Build ofDockerfile(Section fields) {
        return withVariables(fields)
                .setDockerfile(
                        fields.get("dockerfile").flatMap(BuildReader::inside).orElse(DOCKERFILE))
                .setContext(fields.get("context").flatMap(BuildReader::inside).orElse(null))
                .setTarget(fields.get("target")
                        .flatMap(target -> target.matching(STAGE, "the name of a stage"))
                        .orElse(null))
                .build();
    }

    private static Build.Builder withVariables(Section fields) {
        Map<String, String> secrets = WorkloadReader.secrets(fields);
        Map<String, String> env = WorkloadReader.variables(
                fields.getOrBlank("env"),
                "{MODE: live}",
                value -> value.text()
                        .flatMap(text -> SecretNames.in(text).isEmpty()
                                ? Optional.of(text)
                                : value.refuse("a build gets its secrets through 'secrets'")));
        env.keySet().stream()
                .filter(secrets::containsKey)
                .forEach(name -> fields.getOrBlank("secrets").fault("'env' sets " + Excerpts.of(name) + " too"));
        return Build.newBuilder().setEnv(env).setSecrets(secrets);
    }

    private static List<String> caches(Field field, boolean onTheNode) {
        List<String> folders = field
                .list(
                        "[~/.npm]",
                        folder -> folder.matching(CACHE, "a folder such as ~/.npm, without '..', ':' or ','")
                                .flatMap(path -> onTheNode && path.startsWith("/")
                                        ? folder.refuse("without 'image', expected a folder below ~/")
                                        : Optional.of(path.replaceFirst("/$", ""))))
                .stream()
                .distinct()
                .sorted()
                .toList();
        if (folders.size() > MOST_CACHES) {
            field.fault("expected at most " + MOST_CACHES + " folders, found " + folders.size());
        } else if (folders.stream()
                .anyMatch(inner -> folders.stream().anyMatch(outer -> inner.startsWith(outer + "/")))) {
            field.fault("one of these folders is inside another, which holds it already");
        }
        return folders;
    }
}
