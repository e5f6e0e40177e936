package dev.slipway.node.driver.container.oci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.Fault;
import dev.slipway.origin.registry.Login;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The logins in the worker's Docker configuration, for the environments to which the node lends them. */
record DockerLogins(RegistrySettings settings, Map<String, String> variables) {

    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int MOST_BYTES = 32 << 10;
    private static final String DOCKER_HUB = "https://index.docker.io/v1/";
    private static final Pattern HELPER_NAME = Pattern.compile("[\\w.-]+");

    /** A helper's name for the user of a refresh token. */
    private static final String IDENTITY = "<token>";

    /** The user under which Azure's registries take one. */
    private static final String NOBODY = new UUID(0, 0).toString();

    /** Empty if the environment has no right to them, or they have nothing for this registry. */
    Optional<Login.Secret> lentTo(String environment, String registry) throws StepFailure {
        if (!PatternMatchUtils.simpleMatch(settings.lendLoginsTo().toArray(String[]::new), environment)
                || !Files.exists(file())) {
            return Optional.empty();
        }
        JsonNode config = read();
        String server = registry.endsWith(".docker.io") ? DOCKER_HUB : registry;
        String helper = entryFor(server, config.path("credHelpers"))
                .asString(config.path("credsStore").asString(""));
        if (HELPER_NAME.matcher(helper).matches()) {
            return Optional.of(() -> ask("docker-credential-" + helper, server));
        }
        JsonNode stored = entryFor(server, config.path("auths"));
        String identity = stored.path("identitytoken").asString("");
        String login = identity.isEmpty() ? decode(stored.path("auth").asString("")) : NOBODY + ":" + identity;
        return login.isEmpty() ? Optional.empty() : Optional.of(() -> login);
    }

    private Path file() {
        Path usual = Path.of(variables.getOrDefault("DOCKER_CONFIG", System.getProperty("user.home") + "/.docker"));
        return requireNonNullElse(settings.dockerConfig(), usual).resolve("config.json");
    }

    private JsonNode read() throws StepFailure {
        try {
            return Documents.JSON.readTree(file());
        } catch (JacksonException e) {
            // Its message would quote the file.
            throw unreadable();
        }
    }

    private String decode(String base64) throws StepFailure {
        try {
            return new String(Base64.getDecoder().decode(base64), UTF_8);
        } catch (IllegalArgumentException e) {
            throw unreadable();
        }
    }

    private StepFailure unreadable() {
        return new StepFailure(
                ErrorCode.ARTIFACT_DENIED, "expected Docker's logins in " + file() + " and found it unreadable");
    }

    /** Older versions of Docker wrote a URL in place of the host. */
    private static JsonNode entryFor(String server, JsonNode entries) {
        return entries.propertyStream()
                .filter(entry -> hostOf(entry.getKey()).equals(hostOf(server)))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElseGet(Documents.JSON::missingNode);
    }

    private static String hostOf(String server) {
        return server.replaceFirst("^https?://", "").replaceFirst("/.*", "");
    }

    /** A helper that has no login says so on its standard output, and exits with 1 as for any fault. */
    private @Nullable String ask(String helper, String server) throws Fault {
        Path program = Launcher.find(helper, variables.getOrDefault("PATH", ""), Path.of("/"))
                .orElseThrow(() -> refusal(helper, "is not installed"));
        try {
            Process process = new ProcessBuilder(program.toString(), "get")
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            try {
                try (OutputStream question = process.getOutputStream()) {
                    question.write(server.getBytes(UTF_8));
                }
                if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                    throw Fault.passing("no answer from " + helper);
                }
                String answer = new String(process.getInputStream().readNBytes(MOST_BYTES), UTF_8);
                if (process.exitValue() == 0) {
                    JsonNode login = Documents.JSON.readTree(answer);
                    String user = login.path("Username").asString("");
                    return (user.equals(IDENTITY) ? NOBODY : user) + ":"
                            + login.path("Secret").asString("");
                } else if (answer.contains("credentials not found")) {
                    return null;
                }
                throw refusal(helper, "exited with " + process.exitValue());
            } finally {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
        } catch (IOException | JacksonException e) {
            throw refusal(helper, "gave no login");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Fault.passing("an interrupt");
        }
    }

    private static Fault refusal(String helper, String what) {
        return Fault.permanent(
                ErrorCode.ARTIFACT_DENIED, "that the node's " + helper + " " + what + " when asking for a login");
    }
}
