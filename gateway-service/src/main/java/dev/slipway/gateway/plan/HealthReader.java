package dev.slipway.gateway.plan;

import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a workload's {@code health} and ties it to one of its ports. */
final class HealthReader {

    private static final List<String> KEYS = List.of("http", "tcp", "port", "startTimeout", "minUptime");
    private static final Pattern REQUEST_PATH = Pattern.compile("/[!-~]*");

    private HealthReader() {}

    /** @param ports the names of the workload's ports, or null if they could not all be read */
    static HealthCheck read(Field field, @Nullable Set<String> ports) {
        Section health = field.section("{http: /healthz}", KEYS);
        CheckKind kind = CheckKind.NONE;
        Optional<String> port = Optional.empty();
        Optional<String> path = Optional.empty();
        if (health.get("http").isPresent()) {
            kind = CheckKind.HTTP;
            health.forbid("cannot be combined with 'http': a workload has one check", "tcp");
            path = health.getOrBlank("http")
                    .matching(REQUEST_PATH, "a path such as /healthz, in ASCII and without spaces");
            port = health.get("port").isPresent() ? named(health.getOrBlank("port"), ports) : implied(health, ports);
        } else if (health.get("tcp").isPresent()) {
            kind = CheckKind.TCP;
            health.forbid("is for an http check; 'tcp' names its port itself", "port");
            port = named(health.getOrBlank("tcp"), ports);
        } else if (health.lacks("http") && health.lacks("tcp")) {
            health.forbid("needs a check: add 'http' or 'tcp'", "port", "startTimeout");
        }
        return new HealthCheck(
                kind,
                port.orElse(null),
                path.orElse(null),
                health.get("startTimeout").flatMap(Field::positiveMillis).orElse(Defaults.START_TIMEOUT_MILLIS),
                health.get("minUptime").flatMap(Field::millis).orElse(Defaults.minUptimeMillis(kind)));
    }

    private static Optional<String> named(Field field, @Nullable Set<String> ports) {
        return field.word()
                .flatMap(name -> ports == null || ports.contains(name)
                        ? Optional.of(name)
                        : field.refuse(
                                "'ports' has no port named " + Excerpts.quoted(name) + Suggestions.hint(name, ports)));
    }

    private static Optional<String> implied(Section health, @Nullable Set<String> ports) {
        if (ports == null || !health.lacks("port")) {
            return Optional.empty();
        }
        return Defaults.healthPort(ports)
                .or(() -> health.getOrBlank("http")
                        .refuse(
                                ports.isEmpty()
                                        ? "a health check needs a port: add 'ports: {http: {}}' to the workload"
                                        : "the workload has several ports: say which to check with 'port'"));
    }
}
