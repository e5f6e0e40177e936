package dev.slipway.orchestrator.plan;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A workload as paths and values, the way a plan spells them. It is only ever shown, so it can be reworded. */
final class Fields {

    private final SortedMap<String, String> values = new TreeMap<>();

    private Fields() {}

    static SortedMap<String, String> of(Workload workload) {
        var fields = new Fields();
        fields.addProgram(workload);
        fields.addPlacement(workload);
        fields.addCheck(workload.health());
        fields.addTimes(workload);
        fields.addJob(workload.job());
        fields.addTrials(workload.update());
        Optional.ofNullable(workload.artifact()).ifPresent(fields::addArtifact);
        Optional.ofNullable(workload.vm()).ifPresent(fields::addVm);
        return fields.values;
    }

    private void addProgram(Workload workload) {
        put("type", workload.type());
        put("lifecycle", workload.lifecycle());
        put("command", workload.command());
        put("args", workload.args());
        put("user", workload.user());
        put("workingDir", workload.workingDir());
        put("init", Boolean.FALSE.equals(workload.init()) ? false : null);
        put("dependsOn", workload.dependsOn());
        put("expose", workload.expose());
        Map.of(
                        "links",
                        workload.links(),
                        "env",
                        workload.env(),
                        "files",
                        workload.files(),
                        "secrets",
                        workload.secrets(),
                        "volumes",
                        workload.volumes(),
                        "parameters",
                        workload.parameters(),
                        "nodeLabels",
                        workload.nodeLabels())
                .forEach((path, entries) -> entries.forEach((key, value) -> put(path + "." + key, value)));
        workload.ports().forEach((name, port) -> {
            put("ports." + name, requireNonNullElse(port.published(), "dynamic"));
            put("ports." + name + ".target", port.target());
            put("ports." + name + ".protocol", port.protocol() == Port.Protocol.TCP ? null : port.protocol());
        });
        workload.fronts().forEach((name, front) -> {
            put("ports." + name + ".stable", front.stable());
            put("ports." + name + ".hosts", front.hosts());
            put("ports." + name + ".certificate", front.certificate());
            put("ports." + name + ".servedOn", front.servedOn());
            put("ports." + name + ".proxy", front.proxy());
        });
    }

    private void addCheck(HealthCheck check) {
        put("health.http", check.path());
        put(check.kind() == HealthCheck.Kind.TCP ? "health.tcp" : "health.port", check.port());
        put("health.scheme", check.https() ? "https" : null);
        check.headers().forEach((name, value) -> put("health.headers." + name, value));
        put("health.command", check.command());
        put("health.disabled", check.kind() == HealthCheck.Kind.DISABLED ? true : null);
        put("health.timeout", check.timeout());
        put("health.interval", check.interval());
        put("health.startTimeout", check.startTimeout());
        put("health.minUptime", check.minUptime());
        put("health.restartAfter", Duration.ZERO.equals(check.restartAfter()) ? "never" : check.restartAfter());
    }

    private void addPlacement(Workload workload) {
        Resources resources = workload.resources();
        put("replicas", workload.everyNode() ? "all" : workload.replicas());
        put("node", workload.node());
        put("renamedFrom", workload.renamedFrom());
        put("resources.cpu", resources.cpuMillis() == 0 ? null : Wording.cores(resources.cpuMillis()));
        put("resources.memory", resources.memoryBytes() == 0 ? null : Wording.size(resources.memoryBytes()));
    }

    private void addTimes(Workload workload) {
        put("update.batch", workload.update().batch());
        put("update.grace", workload.update().grace());
        put("update.settle", workload.update().settle());
        put("update.drain", workload.update().drain());
        put("stallTimeout", workload.stallTimeout());
        put("stopTimeout", workload.stopTimeout());
    }

    private void addJob(Job job) {
        Job.Schedule schedule = job.schedule();
        if (schedule != null) {
            put("schedule.cron", schedule.cron());
            put("schedule.timeZone", schedule.timeZone());
            put("schedule.overlap", schedule.overlap());
        }
        put("timeout", job.timeout());
        put("retries", job.retries() == 0 ? null : job.retries());
        job.mounts().forEach(mount -> put("mounts." + mount.name(), mount.path()));
    }

    private void addTrials(Update update) {
        Update.Canary canary = update.canary();
        if (canary != null) {
            put("update.canary.replicas", canary.replicas() == null ? "all" : canary.replicas());
            put(
                    "update.canary.traffic",
                    canary.traffic().stream().map(percent -> percent + "%").toList());
            addGates("update.canary", canary.approve(), canary.bake());
        }
        for (int i = 0; i < update.waves().size(); i++) {
            Update.Wave wave = update.waves().get(i);
            String path = "update.waves[" + i + "]";
            wave.nodeLabels().forEach((name, value) -> put(path + ".nodeLabels." + name, value));
            put(path + ".share", wave.percent() == null ? null : wave.percent() + "%");
            addGates(path, wave.approve(), wave.bake());
        }
        if (update.toleratesFailedNodes()) {
            put(
                    "update.maxFailedNodes",
                    update.maxFailedNodes() > 0 ? update.maxFailedNodes() : update.maxFailedPercent() + "%");
        }
    }

    private void addGates(String path, boolean approve, Duration bake) {
        put(path + ".approve", approve ? true : null);
        put(path + ".bake", bake.isZero() ? null : bake);
    }

    private void addArtifact(Artifact artifact) {
        Source source = artifact.source();
        put("artifact." + Wording.lower(source.kind()), source.location());
        put("artifact.sha256", source.sha256());
        put("artifact.revision", source.revision());
        put("artifact.name", source.kind() == SourceKind.IMAGE ? null : source.fileName());
        put("artifact.strip", artifact.strip() == 0 ? null : artifact.strip());
        put("artifact.auth", artifact.auth());
        put("artifact.follow", artifact.follow());
        put("artifact.git.poll", artifact.poll());
        for (int i = 0; i < source.mirrors().size(); i++) {
            put("artifact.mirrors[" + i + "]", source.mirrors().get(i));
        }
        Optional.ofNullable(source.git()).ifPresent(git -> {
            put("artifact.git.ref", git.ref());
            put("artifact.git.build", git.build());
            put("artifact.git.output", git.output());
        });
        Optional.ofNullable(source.build())
                .ifPresent(build -> addBuild("artifact." + Wording.lower(source.kind()) + ".", build));
    }

    private void addBuild(String prefix, Build build) {
        build.env().forEach((name, value) -> put(prefix + "env." + name, value));
        build.secrets().forEach((name, secret) -> put(prefix + "secrets." + name, secret));
        put(prefix + "cache", build.cache());
        put(prefix + "image", build.image());
        put(prefix + "dockerfile", build.dockerfile());
        put(prefix + "context", build.context());
        put(prefix + "target", build.target());
    }

    private void addVm(Vm vm) {
        put("vm.disk", Optional.ofNullable(vm.diskBytes()).map(Wording::size).orElse(null));
        put("vm.sshKeys", vm.sshKeys());
        put("vm.userData", vm.userData());
        put("vm.userData references", vm.templated() ? "filled in" : null);
        put("vm.disposable", vm.disposable() ? true : null);
        put("vm.firmware", vm.firmware() == Vm.Firmware.AUTO ? null : vm.firmware());
    }

    private void put(String path, @Nullable Object value) {
        if (value != null && !value.equals(List.of())) {
            values.put(path, spell(value));
        }
    }

    private static String spell(Object value) {
        if (value instanceof List<?> items) {
            return items.stream()
                    .map(item -> '"' + item.toString().replaceAll("[\\\\\"]", "\\\\$0") + '"')
                    .collect(Collectors.joining(", ", "[", "]"));
        } else if (value instanceof Duration duration) {
            return Wording.duration(duration);
        }
        return value instanceof Enum<?> symbol ? Wording.lower(symbol) : value.toString();
    }
}
