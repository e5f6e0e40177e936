package dev.slipway.origin.registry;

import dev.slipway.origin.Url;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An image's reference, with what a short name leaves out filled in as Docker does it.
 *
 * @param registry a host, perhaps with a port
 * @param byDigestAlone whether it has a digest and no tag, so that {@code tag} says nothing about its content
 */
public record ImageName(String registry, String repository, String tag, boolean byDigestAlone) {

    private static final String COMPONENT = "[a-z0-9]++(?:(?:\\.|__?|-++)[a-z0-9]++)*+";
    private static final Pattern REFERENCE = Pattern.compile("(?<repository>" + COMPONENT + "(?:/" + COMPONENT
            + ")*+)(?::(?<tag>\\w[\\w.-]{0,127}))?(?:@sha256:[0-9a-f]{64})?");
    private static final Set<String> DOCKER_HUB = Set.of("docker.io", "index.docker.io", "registry-1.docker.io");

    /** A digest in the reference is passed over, because the plan's source has it as its pin. */
    public static Optional<ImageName> parse(String reference, String defaultRegistry) {
        String[] parts = reference.split("/", 2);
        boolean namesRegistry = namesItsRegistry(reference);
        String registry = (namesRegistry ? parts[0] : defaultRegistry)
                .toLowerCase(Locale.ROOT)
                .replaceFirst("/$", "");
        Matcher rest = REFERENCE.matcher(namesRegistry ? parts[1] : reference);
        if (!rest.matches() || Url.parse("https://" + registry).isEmpty()) {
            return Optional.empty();
        }
        String repository = rest.group("repository");
        boolean onDockerHub = DOCKER_HUB.contains(registry);
        // The default registry is often a mirror of Docker Hub, and has its layout.
        boolean official = (onDockerHub || !namesRegistry) && !repository.contains("/");
        return Optional.of(new ImageName(
                onDockerHub ? "registry-1.docker.io" : registry,
                official ? "library/" + repository : repository,
                Objects.requireNonNullElse(rest.group("tag"), "latest"),
                rest.group("tag") == null && reference.contains("@")));
    }

    /** As it is written, up to its tag or digest. */
    public static String withoutVersion(String reference) {
        return reference.replaceFirst("(:[^/@]*)?(@.*)?$", "");
    }

    public static boolean namesItsRegistry(String reference) {
        return reference.matches("(localhost|[^/]*[.:A-Z][^/]*)/.*");
    }
}
