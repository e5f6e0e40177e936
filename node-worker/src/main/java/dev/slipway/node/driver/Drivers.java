package dev.slipway.node.driver;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The drivers of this node, and which of them work on this machine. */
@Component
public final class Drivers {

    private static final Logger log = LoggerFactory.getLogger(Drivers.class);

    private final Map<WorkloadType, Driver> byType = new EnumMap<>(WorkloadType.class);
    private final List<String> types = new ArrayList<>();
    private final Map<String, String> unavailableTypes = new TreeMap<>();

    Drivers(List<Driver> drivers) {
        drivers.forEach(driver -> byType.put(driver.type(), driver));
        for (WorkloadType type : EnumSet.complementOf(EnumSet.of(WorkloadType.UNKNOWN))) {
            Driver driver = byType.get(type);
            Optional<String> reason =
                    driver == null ? Optional.of("this release has no driver for it") : driver.unavailable();
            reason.ifPresentOrElse(why -> unavailableTypes.put(spell(type), why), () -> types.add(spell(type)));
        }
        unavailableTypes.forEach((type, why) -> log.info("This node does not run the type {}: {}", type, why));
    }

    /** As plans spell them. */
    public List<String> types() {
        return List.copyOf(types);
    }

    public Map<String, String> unavailableTypes() {
        return Map.copyOf(unavailableTypes);
    }

    /** @param notes why the type is not available, or else how it runs */
    public record Finding(String type, boolean available, List<String> notes) {}

    public List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        for (WorkloadType type : EnumSet.complementOf(EnumSet.of(WorkloadType.UNKNOWN))) {
            String reason = unavailableTypes.get(spell(type));
            List<String> notes = reason == null ? any(type).orElseThrow().remarks() : List.of(reason);
            findings.add(new Finding(spell(type), reason == null, notes));
        }
        return findings;
    }

    /** The driver to prepare or start something with. */
    public Driver available(WorkloadType type) throws StepFailure {
        Driver driver = byType.get(type);
        if (driver == null || !types.contains(spell(type))) {
            throw new StepFailure(
                    ErrorCode.START_FAILED,
                    "expected a node that runs the type %s and found that %s"
                            .formatted(
                                    spell(type),
                                    unavailableTypes.getOrDefault(spell(type), "this release does not know it")));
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

    public void release(Path volume, Steps steps) throws StepFailure, IOException, InterruptedException {
        for (Driver driver : byType.values()) {
            driver.release(volume, steps);
        }
    }

    private static String spell(WorkloadType type) {
        return type.name().toLowerCase(Locale.ROOT);
    }
}
