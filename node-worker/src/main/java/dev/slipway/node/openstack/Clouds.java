package dev.slipway.node.openstack;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.Retries;
import dev.slipway.origin.HttpOrigins;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.stereotype.Component;
import org.springframework.util.PatternMatchUtils;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Reads clouds.yaml whenever the cloud is needed, so that a new password needs no restart. */
@Component
@EnableConfigurationProperties(OpenStackSettings.class)
public final class Clouds {

    private static final String GRANT = "slipway.node.openstack.environments";

    private final OpenStackSettings settings;
    private final HttpOrigins http;

    Clouds(OpenStackSettings settings, HttpOrigins http) {
        this.settings = settings;
        this.http = http;
    }

    /**
     * Comes before an environment gets anything new from the cloud. Watching, cancelling and deleting a stack that it
     * already has need no grant.
     */
    public void requireGrant(String environment) throws StepFailure {
        if (!PatternMatchUtils.simpleMatch(settings.environments().toArray(String[]::new), environment)) {
            throw Profile.unusable(
                    "the environment " + environment + " in the node's " + GRANT + ", to use its cloud,", "it missing");
        }
    }

    /** Asks the cloud nothing yet. */
    public Cloud open(Retries retries) throws StepFailure {
        return new Cloud(profile(), http, retries.silence());
    }

    /** What is wrong with the node's clouds.yaml, if anything. */
    public Optional<String> unavailable() {
        try {
            profile().check();
            return settings.environments().isEmpty()
                    ? Optional.of("no environment may use the cloud: list some in " + GRANT)
                    : Optional.empty();
        } catch (StepFailure e) {
            return Optional.of(e.getMessage());
        }
    }

    public String stackPrefix() {
        return settings.stackPrefix();
    }

    private Profile profile() throws StepFailure {
        if (settings.cloudsFile() == null) {
            throw Profile.unusable("a cloud for the node", "none: set slipway.node.openstack.clouds-file");
        }
        Path file = Path.of(settings.cloudsFile());
        ObjectNode clouds = read(file);
        Path secrets = file.resolveSibling("secure.yaml");
        if (Files.exists(secrets)) {
            merge(clouds, read(secrets));
        }
        String name = Optional.ofNullable(settings.cloud())
                .or(() -> Optional.ofNullable(System.getenv("OS_CLOUD")))
                .orElse(clouds.size() == 1 ? clouds.propertyNames().iterator().next() : "");
        if (!clouds.path(name).isObject()) {
            throw Profile.unusable(
                    name.isEmpty()
                            ? "one cloud in clouds.yaml, or a choice in slipway.node.openstack.cloud,"
                            : "the cloud '" + name + "' in clouds.yaml",
                    clouds.isEmpty() ? "none" : String.join(", ", clouds.propertyNames()));
        }
        return new Profile(clouds.path(name));
    }

    /** The parser's own words may quote a password, so a fault names only the line. */
    private static ObjectNode read(Path file) throws StepFailure {
        var options = new LoaderOptions();
        var yaml = new Yaml(
                new SafeConstructor(options),
                new Representer(new DumperOptions()),
                new DumperOptions(),
                options,
                new AllText());
        try (InputStream in = Files.newInputStream(file)) {
            JsonNode document = JsonMapper.shared().valueToTree(yaml.<Object>load(in));
            return document.path("clouds") instanceof ObjectNode clouds
                    ? clouds
                    : JsonNodeFactory.instance.objectNode();
        } catch (IOException | YAMLException | JacksonException e) {
            String where = e instanceof MarkedYAMLException fault && fault.getProblemMark() != null
                    ? " at line " + (fault.getProblemMark().getLine() + 1)
                    : "";
            throw Profile.unusable("to read the node's " + file.getFileName(), "that it cannot be read" + where);
        }
    }

    private static void merge(ObjectNode base, ObjectNode more) {
        more.forEachEntry((key, value) -> {
            if (base.path(key) instanceof ObjectNode section && value instanceof ObjectNode addition) {
                merge(section, addition);
            } else {
                base.set(key, value);
            }
        });
    }

    /** A password such as 0123 is not a number. */
    private static final class AllText extends Resolver {

        @Override
        protected void addImplicitResolvers() {
            addImplicitResolver(Tag.MERGE, MERGE, "<");
            addImplicitResolver(Tag.NULL, NULL, "~nN\0");
        }
    }
}
