package dev.slipway.model;

import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Port;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a workload's {@code health} and ties it to one of its ports. */
final class HealthReader {

    private static final List<String> KEYS = List.of(
            "http",
            "tcp",
            "command",
            "disabled",
            "port",
            "scheme",
            "headers",
            "timeout",
            "interval",
            "startTimeout",
            "minUptime",
            "restartAfter");
    private static final Pattern REQUEST_PATH = Pattern.compile("/[!-~]*");
    private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
    private static final Pattern HEADER_VALUE = Pattern.compile("[ -~]+");
    private static final long SHORTEST_INTERVAL_MILLIS = 100;

    private final Section health;
    private final @Nullable Map<String, Port> ports;
    private final HealthCheck.Builder check = HealthCheck.newBuilder();

    private HealthReader(Section health, @Nullable Map<String, Port> ports) {
        this.health = health;
        this.ports = ports;
    }

    /**
     * @param ports null if they could not all be read
     * @param hasImage whether it may have a check that the plan does not show
     */
    static HealthCheck read(Field field, @Nullable Map<String, Port> ports, boolean hasImage) {
        var reader = new HealthReader(field.section("{http: /healthz}", KEYS), ports);
        reader.readKind(hasImage);
        reader.readTimes();
        return reader.check.build();
    }

    private void readKind(boolean hasImage) {
        boolean disabled = health.get("disabled").flatMap(Field::bool).orElse(false);
        if (disabled) {
            check.setKind(CheckKind.DISABLED);
            health.forbid(
                    "cannot be combined with 'disabled'",
                    "http",
                    "tcp",
                    "command",
                    "port",
                    "scheme",
                    "headers",
                    "timeout",
                    "interval",
                    "startTimeout",
                    "restartAfter");
            if (!hasImage) {
                health.forbid("switches off an image's own check, and only a container has one", "disabled");
            }
        } else if (health.get("http").isPresent()) {
            health.forbid("cannot be combined with 'http': a workload has one check", "tcp", "command");
            readHttp();
        } else if (health.get("tcp").isPresent()) {
            health.forbid("cannot be combined with 'tcp': a workload has one check", "command");
            health.forbid("is for an http check; 'tcp' names its port itself", "port");
            health.forbid("is for an http check", "scheme", "headers");
            check.setKind(CheckKind.TCP).setPort(named(health.getOrBlank("tcp")).orElse(null));
        } else if (health.get("command").isPresent()) {
            health.forbid("is for an http check", "port", "scheme", "headers");
            readCommand(health.getOrBlank("command"));
        } else if (health.lacks("http") && health.lacks("tcp") && health.lacks("command")) {
            health.forbid("needs a check: add 'http'", "port", "scheme", "headers");
            if (hasImage) {
                check.setKind(CheckKind.IMAGE);
            } else {
                health.forbid(
                        "needs a check: add 'http', 'tcp' or 'command'",
                        "timeout",
                        "interval",
                        "startTimeout",
                        "restartAfter");
            }
        }
    }

    private void readHttp() {
        check.setKind(CheckKind.HTTP)
                .setPath(health.getOrBlank("http")
                        .matching(REQUEST_PATH, "a path such as /healthz, in ASCII and without spaces")
                        .orElse(null))
                .setPort((health.get("port").isPresent() ? named(health.getOrBlank("port")) : implied()).orElse(null))
                .setHttps(health.get("scheme")
                        .flatMap(scheme -> scheme.oneOf(List.of(Scheme.values())))
                        .equals(Optional.of(Scheme.HTTPS)))
                .setHeaders(health.getOrBlank("headers")
                        .map(
                                "{Host: shop.example}",
                                (name, value) -> HEADER_NAME.matcher(name).matches()
                                        ? value.text()
                                                .flatMap(text -> HEADER_VALUE
                                                                .matcher(text)
                                                                .matches()
                                                        ? Optional.of(text)
                                                        : value.refuse("a header's value is one line of ASCII"))
                                        : value.refuse("a header's name is one word of ASCII, without a colon")));
    }

    private enum Scheme {
        HTTP,
        HTTPS
    }

    private void readCommand(Field field) {
        List<String> command = field.list("[pg_isready] or [sh, -c, \"...\"]", Field::text);
        if ((command.isEmpty() || command.get(0).isBlank()) && !field.findings().doubts(field.path())) {
            field.fault("expected the program to run, found none");
        }
        check.setKind(CheckKind.COMMAND).setCommand(command);
    }

    private void readTimes() {
        check.setStartTimeoutMillis(health.get("startTimeout")
                        .flatMap(Field::positiveMillis)
                        .orElse(Defaults.START_TIMEOUT_MILLIS))
                .setMinUptimeMillis(health.get("minUptime")
                        .flatMap(Field::millis)
                        .orElse(Defaults.minUptimeMillis(check.hasKind() ? check.getKind() : CheckKind.NONE)))
                .setRestartAfterMillis(health.get("restartAfter")
                        .flatMap(HealthReader::restartAfter)
                        .orElse(null))
                .setTimeoutMillis(
                        health.get("timeout").flatMap(Field::positiveMillis).orElse(null))
                .setIntervalMillis(health.get("interval")
                        .flatMap(interval -> interval.millis()
                                .flatMap(millis -> millis >= SHORTEST_INTERVAL_MILLIS
                                        ? Optional.of(millis)
                                        : interval.refuse("expected at least 100ms between two checks")))
                        .orElse(null));
    }

    private static Optional<Long> restartAfter(Field field) {
        return field.word()
                .flatMap(word -> word.equalsIgnoreCase("never")
                        ? Optional.of(0L)
                        : field.millis()
                                .flatMap(millis -> millis >= 1000
                                        ? Optional.of(millis)
                                        : field.refuse("expected at least 1s, or 'never'")));
    }

    private Optional<String> named(Field field) {
        return field.word().flatMap(name -> {
            if (ports != null && !ports.containsKey(name)) {
                return field.refuse(
                        "'ports' has no port named " + Excerpts.quoted(name) + Suggestions.hint(name, ports.keySet()));
            }
            return ports == null || Defaults.checkable(ports).contains(name)
                    ? Optional.of(name)
                    : field.refuse("a UDP port takes no connection; check it with 'command'");
        });
    }

    private Optional<String> implied() {
        if (ports == null || !health.lacks("port")) {
            return Optional.empty();
        }
        Set<String> checkable = Defaults.checkable(ports);
        return Defaults.healthPort(checkable)
                .or(() -> health.getOrBlank("http")
                        .refuse(
                                checkable.isEmpty()
                                        ? "a health check needs a port: add 'ports: {http: {}}' to the workload"
                                        : "the workload has several ports: say which to check with 'port'"));
    }
}
