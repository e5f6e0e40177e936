package dev.slipway.orchestrator.definition;

import dev.slipway.orchestrator.state.Digests;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Vm;
import dev.slipway.schemas.plan.Workload;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A workload as paths and values, the way a plan spells them.
 *
 * <p>Fingerprints are stored, and a different one restarts the instance. So the spelling of the fields that shape an
 * instance never changes, and a field that is added later is left out while it has its default.
 */
public final class Fields {

    private final SortedMap<String, String> values = new TreeMap<>();

    private Fields() {}

    public static SortedMap<String, String> of(Workload workload) {
        return new Fields().shaping(workload).steering(workload).values;
    }

    /** Equal for two definitions exactly when an instance of one is also an instance of the other. */
    public static String fingerprint(Workload workload) {
        Fields fields = new Fields().shaping(workload);
        Plans.unpinnedSource(workload).ifPresent(source -> fields.recipe(source).put("unpinned", source.getLocation()));
        var text = new StringBuilder();
        fields.values.forEach((path, value) -> text.append(quote(path)).append(quote(value)));
        return Digests.of(text.toString().getBytes(StandardCharsets.UTF_8));
    }

    /** What a running instance is made of. */
    private Fields shaping(Workload workload) {
        put("type", lower(workload.getType()));
        put("lifecycle", lower(workload.getLifecycle()));
        Artifact artifact = workload.getArtifact();
        if (artifact != null) {
            Source source = artifact.getSource();
            put("artifact.sha256", source.getSha256());
            put("artifact.name", source.getKind() == SourceKind.IMAGE ? null : source.getFileName());
            put("artifact.strip", artifact.getStrip() == 0 ? null : artifact.getStrip());
        }
        putList("command", workload.getCommand());
        putList("args", workload.getArgs());
        putMap("env", workload.getEnv());
        putMap("files", workload.getFiles());
        putMap("secrets", workload.getSecrets());
        putMap("volumes", workload.getVolumes());
        putMap("parameters", workload.getParameters());
        putList("dependsOn", workload.getDependsOn());
        workload.getPorts().forEach((name, port) -> {
            put("ports." + name, port.getPublished() == null ? "dynamic" : port.getPublished());
            put("ports." + name + ".target", port.getTarget());
        });
        health(workload.getHealth());
        long cpu = workload.getResources().getCpuMillis();
        long memory = workload.getResources().getMemoryBytes();
        put("resources.cpu", cpu == 0 ? null : Wording.cores(cpu));
        put("resources.memory", memory == 0 ? null : Wording.size(memory));
        put("stopTimeout", Wording.duration(workload.getStopTimeoutMillis()));
        Vm vm = workload.getVm();
        if (vm != null) {
            Long disk = vm.getDiskBytes();
            put("vm.disk", disk == null ? null : Wording.size(disk));
            putList("vm.sshKeys", vm.getSshKeys());
            put("vm.userData", vm.getUserData());
            put("vm.disposable", vm.getDisposable() ? true : null);
        }
        return this;
    }

    private void health(HealthCheck check) {
        put("health.http", check.getPath());
        put(check.getKind() == CheckKind.TCP ? "health.tcp" : "health.port", check.getPort());
        put("health.startTimeout", Wording.duration(check.getStartTimeoutMillis()));
        put("health.minUptime", Wording.duration(check.getMinUptimeMillis()));
    }

    /** Where the bytes come from, how many there are and how they are replaced: none of it restarts anything. */
    private Fields steering(Workload workload) {
        Artifact artifact = workload.getArtifact();
        if (artifact != null) {
            put(
                    "artifact." + lower(artifact.getSource().getKind()),
                    artifact.getSource().getLocation());
            List<String> mirrors = artifact.getSource().getMirrors();
            for (int i = 0; i < mirrors.size(); i++) {
                put("artifact.mirrors[" + i + "]", mirrors.get(i));
            }
            recipe(artifact.getSource());
            put("artifact.auth", artifact.getAuth());
            put("artifact.follow", artifact.getFollow());
        }
        put("replicas", workload.getEveryNode() ? "all" : workload.getReplicas());
        put("node", workload.getNode());
        putMap("nodeLabels", workload.getNodeLabels());
        put("update.batch", workload.getUpdate().getBatch());
        put("update.grace", Wording.duration(workload.getUpdate().getGraceMillis()));
        put("stallTimeout", Wording.duration(workload.getStallTimeoutMillis()));
        return this;
    }

    private Fields recipe(Source source) {
        put("artifact.revision", source.getRevision());
        Git git = source.getGit();
        if (git != null) {
            put("artifact.git.ref", git.getRef());
            putList("artifact.git.build", git.getBuild());
            put("artifact.git.output", git.getOutput());
        }
        return this;
    }

    private void put(String path, @Nullable Object value) {
        if (value != null) {
            values.put(path, value.toString());
        }
    }

    private void putList(String path, List<String> items) {
        if (!items.isEmpty()) {
            put(path, items.stream().map(Fields::quote).collect(Collectors.joining(", ", "[", "]")));
        }
    }

    private void putMap(String path, Map<String, String> entries) {
        entries.forEach((key, value) -> put(path + "." + key, value));
    }

    private static String quote(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    public static String lower(Enum<?> symbol) {
        return symbol.name().toLowerCase(Locale.ROOT);
    }
}
