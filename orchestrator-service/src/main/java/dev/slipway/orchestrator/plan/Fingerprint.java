package dev.slipway.orchestrator.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.orchestrator.state.Digests;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Equal for two definitions exactly when an instance of one is also an instance of the other.
 *
 * <p>Fingerprints are stored, and a different one restarts the instance. So this encoding is frozen, and shares nothing with
 * what users are shown. A key that is added later is left out while it has its default.
 */
public final class Fingerprint {

    private final SortedMap<String, String> entries = new TreeMap<>();

    private Fingerprint() {}

    public static String of(Workload workload) {
        var fingerprint = new Fingerprint();
        fingerprint.addProgram(workload);
        fingerprint.addCheck(workload.health());
        fingerprint.addSurroundings(workload);
        Optional.ofNullable(workload.artifact()).ifPresent(fingerprint::addContent);
        workload.unpinnedSource().ifPresent(fingerprint::addRecipe);
        Optional.ofNullable(workload.vm()).ifPresent(fingerprint::addVm);
        var text = new StringBuilder();
        fingerprint.entries.forEach((key, value) -> text.append(quote(key)).append(quote(value)));
        return Digests.of(text.toString().getBytes(UTF_8));
    }

    private void addProgram(Workload workload) {
        put("type", workload.type().name().toLowerCase(Locale.ROOT));
        put("lifecycle", workload.lifecycle().name().toLowerCase(Locale.ROOT));
        putList("command", workload.command());
        putList("args", workload.args());
        put("user", workload.user());
        put("workingDir", workload.workingDir());
        putMap("env", workload.env());
        putMap("files", workload.files());
        putMap("secrets", workload.secrets());
        putMap("parameters", workload.parameters());
        putDuration("stopTimeout", workload.stopTimeout());
        put("init", Boolean.FALSE.equals(workload.init()) ? false : null);
        put("scheduled", workload.isScheduled() ? true : null);
    }

    private void addCheck(HealthCheck check) {
        put("health.http", check.path());
        put(check.kind() == HealthCheck.Kind.TCP ? "health.tcp" : "health.port", check.port());
        putDuration("health.startTimeout", check.startTimeout());
        putDuration("health.minUptime", check.minUptime());
        put("health.scheme", check.https() ? "https" : null);
        put("health.disabled", check.kind() == HealthCheck.Kind.DISABLED ? true : null);
        putMap("health.headers", check.headers());
        putList("health.command", check.command());
        putDuration("health.timeout", check.timeout());
        putDuration("health.interval", check.interval());
    }

    private void addSurroundings(Workload workload) {
        putMap("volumes", workload.volumes());
        workload.job().mounts().forEach(mount -> put("mounts." + mount.name(), mount.path()));
        putList("dependsOn", workload.dependsOn());
        putList("expose", workload.expose());
        // Which they are can change under a running container.
        put("links", workload.links().isEmpty() ? null : true);
        workload.ports().forEach((name, port) -> {
            put("ports." + name, port.published() == null ? "dynamic" : port.published());
            put("ports." + name + ".target", port.target());
            put("ports." + name + ".protocol", port.protocol() == Port.Protocol.UDP ? "udp" : null);
        });
        Resources resources = workload.resources();
        if (resources.cpuMillis() != 0) {
            put(
                    "resources.cpu",
                    BigDecimal.valueOf(resources.cpuMillis(), 3)
                            .stripTrailingZeros()
                            .toPlainString());
        }
        putSize("resources.memory", resources.memoryBytes() == 0 ? null : resources.memoryBytes());
    }

    private void addContent(Artifact artifact) {
        Source source = artifact.source();
        put("artifact.sha256", source.sha256());
        put("artifact.name", source.kind() == SourceKind.IMAGE ? null : source.fileName());
        put("artifact.strip", artifact.strip() == 0 ? null : artifact.strip());
    }

    /** Until the content is known, how it is got stands for it. */
    private void addRecipe(Source source) {
        put("unpinned", source.location());
        put("artifact.revision", source.revision());
        Git git = source.git();
        if (git != null) {
            put("artifact.git.ref", git.ref());
            putList("artifact.git.build", git.build());
            put("artifact.git.output", git.output());
        }
        Build build = source.build();
        if (build != null) {
            putMap("artifact.build.env", build.env());
            putMap("artifact.build.secrets", build.secrets());
            putList("artifact.build.cache", build.cache());
            put("artifact.build.image", build.image());
            put("artifact.build.dockerfile", build.dockerfile());
            put("artifact.build.context", build.context());
            put("artifact.build.target", build.target());
        }
    }

    private void addVm(Vm vm) {
        putSize("vm.disk", vm.diskBytes());
        putList("vm.sshKeys", vm.sshKeys());
        put("vm.userData", vm.userData());
        put("vm.disposable", vm.disposable() ? true : null);
        put(
                "vm.firmware",
                vm.firmware() == Vm.Firmware.AUTO ? null : vm.firmware().name());
        put("vm.templated", vm.templated() ? true : null);
    }

    private void putDuration(String key, @Nullable Duration duration) {
        if (duration == null) {
            return;
        }
        long millis = duration.toMillis();
        if (millis % 1000 != 0) {
            put(key, millis + "ms");
        } else if (millis == 0 || millis % 60_000 != 0) {
            put(key, millis / 1000 + "s");
        } else {
            put(key, millis % 3_600_000 == 0 ? millis / 3_600_000 + "h" : millis / 60_000 + "m");
        }
    }

    private void putSize(String key, @Nullable Long bytes) {
        if (bytes != null) {
            int unit = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, 4);
            put(
                    key,
                    (bytes >> (10 * unit)) + List.of("", "Ki", "Mi", "Gi", "Ti").get(unit));
        }
    }

    private void putList(String key, List<String> items) {
        if (!items.isEmpty()) {
            put(key, items.stream().map(Fingerprint::quote).collect(Collectors.joining(", ", "[", "]")));
        }
    }

    private void putMap(String prefix, Map<String, String> map) {
        map.forEach((key, value) -> put(prefix + "." + key, value));
    }

    private void put(String key, @Nullable Object value) {
        if (value != null) {
            entries.put(key, value.toString());
        }
    }

    private static String quote(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
