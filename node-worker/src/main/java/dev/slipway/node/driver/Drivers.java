package dev.slipway.node.driver;

import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The drivers of this node, and which of them work on this machine. Thread-safe. */
@Component
public final class Drivers {

    private static final Logger log = LoggerFactory.getLogger(Drivers.class);

    private static final Duration FIRST_RETRY = Duration.ofSeconds(2);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(2);
    private static final Set<WorkloadType> TYPES = EnumSet.complementOf(EnumSet.of(WorkloadType.UNKNOWN));

    private final Map<WorkloadType, Driver> byType = new EnumMap<>(WorkloadType.class);
    private final Map<String, String> unavailableTypes = new ConcurrentHashMap<>();

    Drivers(List<Driver> drivers) {
        drivers.forEach(driver -> byType.put(driver.type(), driver));
        for (WorkloadType type : TYPES) {
            Driver driver = byType.get(type);
            Optional<String> reason =
                    driver == null ? Optional.of("this release has no driver for it") : driver.unavailable();
            reason.ifPresent(why -> unavailableTypes.put(spell(type), why));
        }
        unavailableTypes.forEach((type, why) -> log.info("This node does not run the type {}: {}", type, why));
    }

    /** Tries the types that are unavailable again, ever more slowly, until the thread is interrupted. */
    public void retryUnavailable() throws InterruptedException {
        for (long pause = FIRST_RETRY.toMillis(); ; pause = Math.min(2 * pause, LONGEST_RETRY.toMillis())) {
            Thread.sleep(pause);
            for (Driver driver : byType.values()) {
                String type = spell(driver.type());
                if (unavailableTypes.containsKey(type)) {
                    Optional<String> reason = driver.tryAgain();
                    if (reason.isEmpty()) {
                        unavailableTypes.remove(type);
                        log.info("This node now runs the type {}", type);
                    }
                    reason.ifPresent(why -> unavailableTypes.put(type, why));
                }
            }
        }
    }

    /** As plans spell them. */
    public List<String> types() {
        return TYPES.stream()
                .map(Drivers::spell)
                .filter(type -> !unavailableTypes.containsKey(type))
                .toList();
    }

    public Map<String, String> unavailableTypes() {
        return Map.copyOf(unavailableTypes);
    }

    /** @param notes why the type is not available, or else how it runs */
    public record Finding(String type, boolean available, List<String> notes) {}

    public List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        for (WorkloadType type : TYPES) {
            String reason = unavailableTypes.get(spell(type));
            List<String> notes = reason == null ? any(type).orElseThrow().remarks() : List.of(reason);
            findings.add(new Finding(spell(type), reason == null, notes));
        }
        return findings;
    }

    /** The driver to prepare or start something with. */
    public Driver available(WorkloadType type) throws StepFailure {
        Driver driver = byType.get(type);
        String reason = unavailableTypes.get(spell(type));
        if (driver == null || reason != null) {
            throw new StepFailure(
                    ErrorCode.START_FAILED,
                    "expected a node that runs the type %s and found that %s"
                            .formatted(
                                    spell(type), Objects.requireNonNullElse(reason, "this release does not know it")));
        }
        return driver;
    }

    /** The driver to adopt or remove something with, which it must do even if it has been switched off since. */
    public Optional<Driver> any(WorkloadType type) {
        return Optional.ofNullable(byType.get(type));
    }

    /** A volume does not say which types have written to it, so all are asked. */
    public void reclaim(Path volume) throws IOException, InterruptedException {
        for (Driver driver : byType.values()) {
            driver.reclaim(volume);
        }
    }

    public Optional<Long> measure(Path volume) throws IOException, InterruptedException {
        for (Driver driver : byType.values()) {
            Optional<Long> size = driver.measure(volume);
            if (size.isPresent()) {
                return size;
            }
        }
        return Optional.empty();
    }

    public Program asOwnerOfVolumes(List<String> command, Path folder) throws IOException {
        for (Driver driver : byType.values()) {
            Optional<Program> program = driver.asOwnerOfVolumes(command, folder);
            if (program.isPresent()) {
                return program.get();
            }
        }
        return Program.plain(command, folder);
    }

    public Set<String> setAside(Path volume) throws IOException {
        Set<String> names = new HashSet<>();
        for (Driver driver : byType.values()) {
            names.addAll(driver.setAside(volume));
        }
        return names;
    }

    public void release(Path volume, @Nullable String deploymentId, Steps steps)
            throws StepFailure, IOException, InterruptedException {
        for (Driver driver : byType.values()) {
            driver.release(volume, deploymentId, steps);
        }
    }

    private static String spell(WorkloadType type) {
        return type.name().toLowerCase(Locale.ROOT);
    }
}
