package dev.slipway.model;

import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Build;
import dev.slipway.schemas.plan.Canary;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.Firmware;
import dev.slipway.schemas.plan.Front;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Job;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Overlap;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Schedule;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.plan.Vm;
import dev.slipway.schemas.plan.Wave;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Writes a plan in the syntax that {@link PlanParser} reads back to an equal plan. Defaults are left out. */
public final class PlanWriter {

    private PlanWriter() {}

    public static JsonNode toJson(Plan plan) {
        ObjectNode root = object();
        ObjectNode workloads = root.putObject("workloads");
        plan.getWorkloads().forEach(workload -> workloads.set(workload.getName(), workload(workload)));
        return escaped(root);
    }

    /** Text that only looks like a variable must not be read back as one. */
    private static JsonNode escaped(JsonNode json) {
        if (json instanceof ObjectNode object) {
            object.properties().forEach(entry -> entry.setValue(escaped(entry.getValue())));
        } else if (json instanceof ArrayNode array) {
            IntStream.range(0, array.size()).forEach(i -> array.set(i, escaped(array.get(i))));
        }
        return json.isString() ? JsonNodeFactory.instance.stringNode(PlanVariables.escape(json.asString())) : json;
    }

    private static ObjectNode workload(Workload workload) {
        ObjectNode json = object();
        putChoice(json, "type", workload.getType(), WorkloadType.PROCESS);
        putChoice(json, "lifecycle", workload.getLifecycle(), Lifecycle.SERVICE);
        Artifact artifact = workload.getArtifact();
        if (artifact != null) {
            json.set("artifact", artifact(artifact));
        }
        putList(json, "command", workload.getCommand());
        putList(json, "args", workload.getArgs());
        putText(json, "user", workload.getUser());
        putText(json, "workingDir", workload.getWorkingDir());
        putMap(json, "env", workload.getEnv());
        putMap(json, "files", workload.getFiles());
        putMap(json, "parameters", workload.getParameters());
        putMap(json, "secrets", workload.getSecrets());
        putSection(json, "ports", ports(workload.getPorts(), workload.getHealth()));
        putSection(json, "health", health(workload.getHealth(), Defaults.checkable(workload.getPorts())));
        putMap(json, "volumes", volumes(workload));
        putJob(json, workload.getJob());
        putText(json, "renamedFrom", workload.getRenamedFrom());
        putSection(json, "resources", resources(workload.getResources()));
        if (workload.getEveryNode()) {
            json.put("replicas", "all");
        } else if (workload.getReplicas() != 1) {
            json.put("replicas", workload.getReplicas());
        }
        putText(json, "node", workload.getNode());
        putMap(json, "nodeLabels", workload.getNodeLabels());
        putList(json, "dependsOn", workload.getDependsOn());
        putLinks(json, workload.getLinks());
        putList(json, "expose", workload.getExpose());
        putSection(json, "update", update(workload.getUpdate()));
        putDuration(json, "stallTimeout", workload.getStallTimeoutMillis(), Defaults.STALL_TIMEOUT_MILLIS);
        putDuration(json, "stopTimeout", workload.getStopTimeoutMillis(), Defaults.STOP_TIMEOUT_MILLIS);
        if (Boolean.FALSE.equals(workload.getInit())) {
            json.put("init", false);
        }
        Vm vm = workload.getVm();
        if (vm != null) {
            putSection(json, "vm", vm(vm));
        }
        return json;
    }

    private static void putJob(ObjectNode json, Job job) {
        Schedule schedule = job.getSchedule();
        if (schedule != null) {
            ObjectNode fields = json.putObject("schedule").put("cron", schedule.getCron());
            putText(fields, "timeZone", schedule.getTimeZone().equals("UTC") ? null : schedule.getTimeZone());
            putChoice(fields, "overlap", schedule.getOverlap(), Overlap.SKIP);
        }
        putDuration(json, "timeout", job.getTimeoutMillis());
        putNumber(json, "retries", job.getRetries() == 0 ? null : job.getRetries());
        job.getMounts()
                .forEach(mount -> json.withObjectProperty("mounts").put(JobReader.keyOf(mount), mount.getPath()));
    }

    private static ObjectNode artifact(Artifact artifact) {
        Source source = artifact.getSource();
        ObjectNode json = object();
        Git git = source.getGit();
        Build build = source.getBuild();
        if (git == null && build != null) {
            putBuild(json.putObject("build").put("blob", source.getLocation()), build);
        } else if (git == null) {
            json.put(source.getKind().name().toLowerCase(Locale.ROOT), source.getLocation());
        } else {
            ObjectNode repository = json.putObject("git").put("url", source.getLocation());
            putText(repository, "ref", git.getRef().equals(GitReader.DEFAULT_REF) ? null : git.getRef());
            putList(repository, "build", git.getBuild());
            putText(repository, "output", git.getOutput());
            Optional.ofNullable(build).ifPresent(options -> putBuild(repository, options));
            putDuration(repository, "poll", artifact.getPollMillis());
        }
        putText(json, "revision", source.getRevision());
        putText(json, "sha256", source.getSha256());
        putList(json, "mirrors", source.getMirrors());
        if (source.getKind() != SourceKind.FLIST
                && !source.getFileName().equals(SourceReader.defaultFileName(source))) {
            json.put("name", source.getFileName());
        }
        putText(json, "auth", artifact.getAuth());
        if (artifact.getStrip() != 0) {
            json.put("strip", artifact.getStrip());
        }
        putText(json, "follow", artifact.getFollow());
        return json;
    }

    private static void putBuild(ObjectNode json, Build build) {
        putText(json, "image", build.getImage());
        putText(json, "context", build.getContext());
        putText(
                json,
                "dockerfile",
                BuildReader.DOCKERFILE.equals(build.getDockerfile()) ? null : build.getDockerfile());
        putText(json, "target", build.getTarget());
        putMap(json, "env", build.getEnv());
        putMap(json, "secrets", build.getSecrets());
        putList(json, "cache", build.getCache());
    }

    private static Map<String, String> volumes(Workload workload) {
        Map<String, String> volumes = new TreeMap<>(workload.getVolumes());
        if (workload.getType() == WorkloadType.VM) {
            volumes.replaceAll((name, bytes) -> Sizes.format(Long.parseLong(bytes)));
        }
        return volumes;
    }

    private static void putLinks(ObjectNode json, Map<String, String> links) {
        if (links.entrySet().stream().allMatch(link -> link.getKey().equals(link.getValue()))) {
            putList(json, "links", links.keySet().stream().sorted().toList());
        } else {
            putMap(json, "links", links);
        }
    }

    private static ObjectNode ports(Map<String, Port> ports, HealthCheck health) {
        ObjectNode json = object();
        new TreeMap<>(ports).forEach((name, port) -> {
            ObjectNode fields = json.putObject(name);
            putNumber(fields, "published", port.getPublished());
            putNumber(fields, "target", port.getTarget());
            putChoice(fields, "protocol", port.getProtocol(), Protocol.TCP);
            Front front = port.getFront();
            if (front != null) {
                putNumber(fields, "stable", front.getStable());
                putList(fields, "hosts", front.getHosts());
                putText(fields, "certificate", front.getCertificate());
                putList(fields, "servedOn", front.getServedOn());
                putChoice(fields, "proxy", front.getProxy(), Defaults.proxyMode(name, front, health));
            }
        });
        return json;
    }

    private static ObjectNode health(HealthCheck health, Set<String> ports) {
        ObjectNode json = object();
        if (health.getKind() == CheckKind.TCP) {
            putText(json, "tcp", health.getPort());
        } else if (health.getKind() == CheckKind.HTTP) {
            putText(json, "http", health.getPath());
            if (!Defaults.healthPort(ports).equals(Optional.ofNullable(health.getPort()))) {
                putText(json, "port", health.getPort());
            }
        }
        putText(json, "scheme", health.getHttps() ? "https" : null);
        putMap(json, "headers", health.getHeaders());
        putList(json, "command", health.getCommand());
        if (health.getKind() == CheckKind.DISABLED) {
            json.put("disabled", true);
        }
        putDuration(json, "timeout", health.getTimeoutMillis());
        putDuration(json, "interval", health.getIntervalMillis());
        Optional.ofNullable(health.getRestartAfterMillis())
                .ifPresent(millis -> json.put("restartAfter", millis == 0 ? "never" : Durations.format(millis)));
        putDuration(json, "startTimeout", health.getStartTimeoutMillis(), Defaults.START_TIMEOUT_MILLIS);
        putDuration(json, "minUptime", health.getMinUptimeMillis(), Defaults.minUptimeMillis(health.getKind()));
        return json;
    }

    private static ObjectNode resources(Resources resources) {
        ObjectNode json = object();
        if (resources.getCpuMillis() != 0) {
            json.put(
                    "cpu",
                    new BigDecimal(BigDecimal.valueOf(resources.getCpuMillis(), 3)
                            .stripTrailingZeros()
                            .toPlainString()));
        }
        if (resources.getMemoryBytes() != 0) {
            json.put("memory", Sizes.format(resources.getMemoryBytes()));
        }
        return json;
    }

    private static ObjectNode update(Update update) {
        ObjectNode json = object();
        putNumber(json, "batch", update.getBatch());
        putDuration(json, "grace", update.getGraceMillis(), Defaults.GRACE_MILLIS);
        putDuration(json, "settle", update.getSettleMillis(), Defaults.SETTLE_MILLIS);
        putDuration(json, "drain", update.getDrainMillis(), Defaults.DRAIN_MILLIS);
        Canary canary = update.getCanary();
        if (canary != null) {
            ObjectNode fields = json.putObject("canary");
            putNumber(fields, "replicas", canary.getReplicas());
            putText(fields, "replicas", canary.getReplicas() == null ? "all" : null);
            putList(
                    fields,
                    "traffic",
                    canary.getTraffic().stream().map(percent -> percent + "%").toList());
            putGates(fields, canary.getApprove(), canary.getBakeMillis());
        }
        for (Wave wave : update.getWaves()) {
            ObjectNode fields = json.withArrayProperty("waves").addObject();
            putMap(fields, "nodeLabels", wave.getNodeLabels());
            putText(fields, "share", wave.getPercent() == null ? null : wave.getPercent() + "%");
            putGates(fields, wave.getApprove(), wave.getBakeMillis());
        }
        putNumber(json, "maxFailedNodes", update.getMaxFailedNodes() == 0 ? null : update.getMaxFailedNodes());
        putText(json, "maxFailedNodes", update.getMaxFailedPercent() == 0 ? null : update.getMaxFailedPercent() + "%");
        return json;
    }

    private static void putGates(ObjectNode json, boolean approve, long bakeMillis) {
        if (approve) {
            json.put("approve", true);
        }
        putDuration(json, "bake", bakeMillis, 0);
    }

    private static ObjectNode vm(Vm vm) {
        ObjectNode json = object();
        Long disk = vm.getDiskBytes();
        putText(json, "disk", disk == null ? null : Sizes.format(disk));
        putList(json, "sshKeys", vm.getSshKeys());
        putText(json, "userData", vm.getUserData());
        putChoice(json, "firmware", vm.getFirmware(), Firmware.AUTO);
        if (vm.getDisposable()) {
            json.put("disposable", true);
        }
        return json;
    }

    private static <E extends Enum<E>> void putChoice(ObjectNode json, String key, E value, E usual) {
        putText(json, key, value == usual ? null : value.name().toLowerCase(Locale.ROOT));
    }

    private static void putDuration(ObjectNode json, String key, long millis, long usual) {
        putText(json, key, millis == usual ? null : Durations.format(millis));
    }

    private static void putDuration(ObjectNode json, String key, @Nullable Long millis) {
        putText(json, key, millis == null ? null : Durations.format(millis));
    }

    private static void putText(ObjectNode json, String key, @Nullable String text) {
        if (text != null) {
            json.put(key, text);
        }
    }

    private static void putNumber(ObjectNode json, String key, @Nullable Integer number) {
        if (number != null) {
            json.put(key, number);
        }
    }

    private static void putList(ObjectNode json, String key, List<String> items) {
        if (!items.isEmpty()) {
            items.forEach(json.putArray(key)::add);
        }
    }

    private static void putMap(ObjectNode json, String key, Map<String, String> entries) {
        ObjectNode section = object();
        new TreeMap<>(entries).forEach(section::put);
        putSection(json, key, section);
    }

    private static void putSection(ObjectNode json, String key, ObjectNode section) {
        if (!section.isEmpty()) {
            json.set(key, section);
        }
    }

    private static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }
}
