package dev.slipway.cli.compose;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The services' {@code depends_on}, {@code restart} and {@code healthcheck}. */
record Lifecycles(List<Service> services) {

    private static final String COMPLETED = "service_completed_successfully";
    private static final Pattern RESTART =
            Pattern.compile("(?<never>no|none|false)|always|any|unless-stopped|on-failure(:\\d+)?|");
    private static final int USUAL_RETRIES = 3;
    private static final Duration USUAL_CHECK_TIME = Duration.ofSeconds(30);
    private static final Duration USUAL_START_TIMEOUT = Duration.ofMinutes(5);

    /** One is a job if another waits for its end, or if it says that it is not to be restarted and nothing asks it anything. */
    void findJobs() {
        for (Service service : services) {
            List<String> awaited = services.stream()
                    .flatMap(other ->
                            Stream.ofNullable(other.keys.entries("depends_on").get(service.name)))
                    .map(dependency -> dependency
                            .get("condition")
                            .map(condition -> condition.oneOf("service_started", "service_healthy", COMPLETED))
                            .orElse("service_started"))
                    .toList();
            Optional<Setting> policy =
                    service.keys.get("deploy", "restart_policy").flatMap(found -> found.get("condition"));
            Optional<Setting> restart = service.keys.get("restart").or(() -> policy);
            boolean once = restart.map(found -> found.matching(RESTART, "no, always, on-failure or unless-stopped")
                            .group("never"))
                    .isPresent();
            service.job = awaited.contains(COMPLETED)
                    || (once
                            && awaited.isEmpty()
                            && services.stream().noneMatch(other -> !other.equals(service) && other.dials(service.name))
                            && Stream.of("ports", "expose", "healthcheck").noneMatch(service.keys::has));
            if (once && !awaited.contains(COMPLETED)) {
                restart.get()
                        .remark(
                                service.job
                                        ? "it is taken for a job, which the deployment waits for"
                                        : "a service is always restarted");
            } else if (!once
                    && restart.filter(found -> service.job || found.text().startsWith("on-failure"))
                            .isPresent()) {
                restart.get()
                        .remark(
                                service.job
                                        ? "a job is not restarted, and its failure fails the deployment"
                                        : "a service is restarted whatever its exit code, and without limit");
            }
        }
    }

    void write(Service service) {
        if (service.job) {
            service.put("lifecycle", "job");
            service.keys.get("healthcheck").ifPresent(check -> check.leaveOut("a job is done when it exits with 0"));
        } else {
            service.keys.get("healthcheck").ifPresent(check -> service.put("health", health(check)));
        }
        List<String> dependencies = new ArrayList<>();
        service.keys.entries("depends_on").forEach((name, dependency) -> {
            boolean required = dependency.flag("required").orElse(true);
            Optional<Service> other =
                    services.stream().filter(each -> each.name.equals(name)).findFirst();
            if (other.isEmpty() && required) {
                throw dependency.fault(
                        "there is no such service among those that are imported; one with 'profiles' needs --profile");
            }
            other.ifPresentOrElse(
                    found -> dependencies.add(found.workload),
                    () -> dependency.leaveOut("that service is not imported"));
        });
        service.put("dependsOn", dependencies);
        service.keys
                .get("stop_grace_period")
                .ifPresent(grace -> service.put("stopTimeout", Amounts.spell(Amounts.duration(grace))));
    }

    private static Map<String, Object> health(Setting check) {
        List<String> test = check.get("test")
                .map(written -> written.isText() ? List.of("CMD-SHELL", written.text()) : Programs.words(written))
                .orElse(List.of());
        if (check.flag("disable").orElse(false) || test.equals(List.of("NONE"))) {
            check.settle();
            return Map.of("disabled", true);
        }
        Map<String, Object> health = new LinkedHashMap<>();
        if (test.size() > 1 && test.get(0).equals("CMD")) {
            health.put("command", test.subList(1, test.size()));
        } else if (test.size() > 1 && test.get(0).equals("CMD-SHELL")) {
            health.put("command", List.of("/bin/sh", "-c", String.join(" ", test.subList(1, test.size()))));
        } else if (!test.isEmpty()) {
            throw check.fault("expected CMD, CMD-SHELL or NONE at the start of 'test'");
        }
        Optional<Duration> interval =
                check.get("interval").map(Amounts::duration).filter(time -> !time.isZero());
        interval.ifPresent(time -> health.put("interval", Amounts.spell(time)));
        check.get("timeout")
                .map(Amounts::duration)
                .filter(time -> !time.isZero())
                .or(() -> Optional.of(USUAL_CHECK_TIME).filter(usual -> !test.isEmpty()))
                .ifPresent(time -> health.put("timeout", Amounts.spell(time)));
        Optional<Setting> retries = check.get("retries");
        retries.filter(count -> Amounts.count(count) != USUAL_RETRIES)
                .ifPresent(count -> count.remark(
                        "counts only for the start; after that, the node's slipway.node.health.failures does"));
        Duration patience = check.get("start_period")
                .map(Amounts::duration)
                .orElse(Duration.ZERO)
                .plus(interval.orElse(USUAL_CHECK_TIME)
                        .multipliedBy(retries.map(Amounts::count).orElse(USUAL_RETRIES)));
        if (patience.compareTo(USUAL_START_TIMEOUT) > 0) {
            health.put("startTimeout", Amounts.spell(patience));
        }
        return health;
    }
}
