package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The rules between the fields of one workload. */
final class WorkloadRules {

    private static final Pattern TARBALL = Pattern.compile("(?i).*\\.(tar(\\.(gz|xz|zst|bz2))?|tgz|txz|tbz2)");
    private static final long MIN_GUEST_MEMORY_BYTES = 16L << 20;
    private static final int MAX_DISK_NAME = 20;
    private static final int MAX_DISKS = 16;
    private static final int MAX_PATH_BYTES = 1_024;
    private static final int MAX_SEGMENT_BYTES = 255;

    private final Workload workload;
    private final Section fields;
    private final Field whole;

    WorkloadRules(Workload workload, Section fields, Field whole) {
        this.workload = workload;
        this.fields = fields;
        this.whole = whole;
    }

    void check() {
        if (!doubts("type")) {
            switch (workload.getType()) {
                case CONTAINER -> checkContainer();
                case VM -> checkVm();
                case HEAT -> checkHeat();
                case PROCESS, UNKNOWN -> checkProcess();
            }
            if (workload.getType() != WorkloadType.CONTAINER) {
                fields.forbid("needs 'type: container'", "init", "user", "workingDir", "links", "expose");
            }
            if (workload.getType() != WorkloadType.HEAT) {
                fields.forbid("needs 'type: heat'", "parameters");
            }
        }
        if (workload.getLifecycle() == Lifecycle.JOB) {
            fields.forbid("does not apply to a job, which is done when it exits with 0", "health", "ports", "expose");
            checkOneAtATime();
        } else if (!doubts("lifecycle")) {
            fields.forbid("needs 'lifecycle: job'", "schedule", "timeout", "retries", "mounts");
        }
        checkRename();
        checkPoll();
        if (!workload.getCommand().isEmpty() && workload.getCommand().get(0).isBlank()) {
            fault("command[0]", "expected the program to run, found empty text");
        }
        checkPlacement();
        if (workload.getType() != WorkloadType.VM) {
            checkPaths();
        }
        refuseSecretsIn("command", workload.getCommand());
        refuseSecretsIn("args", workload.getArgs());
        refuseSecretsIn("health.command", workload.getHealth().getCommand());
    }

    private void checkOneAtATime() {
        if (workload.getEveryNode() || workload.getReplicas() > 1) {
            fields.forbid("is for a job with one replica", "schedule", "mounts");
        }
        if (workload.getNode() != null || !workload.getNodeLabels().isEmpty()) {
            fields.forbid("puts the job on the node that has the volume; leave out 'node' and 'nodeLabels'", "mounts");
        }
    }

    private void checkRename() {
        if (workload.getType() == WorkloadType.HEAT) {
            fields.forbid("does not apply to a stack, which its cloud knows by its name", "renamedFrom");
        } else if (workload.getName().equals(workload.getRenamedFrom())) {
            fault("renamedFrom", "expected the name that the workload had before");
        } else if (Volumes.of(workload).isEmpty() && !doubts("volumes")) {
            fields.forbid("takes volumes along, and the workload has none", "renamedFrom");
        }
    }

    private void checkPoll() {
        Artifact artifact = workload.getArtifact();
        Git git = artifact == null || artifact.getPollMillis() == null
                ? null
                : artifact.getSource().getGit();
        if (git != null && git.getRef().matches("\\p{XDigit}{40}|\\p{XDigit}{64}")) {
            fault("artifact.git.poll", "a commit does not move; name a branch as 'ref'");
        } else if (git != null && workload.getLifecycle() == Lifecycle.JOB) {
            fault(
                    "artifact.git.poll",
                    "only what keeps running can poll; give the job the same 'follow' as a service that does");
        }
    }

    private void refuseSecretsIn(String key, List<String> words) {
        for (int i = 0; i < words.size(); i++) {
            if (!SecretNames.in(words.get(i)).isEmpty()) {
                fault(
                        key + "[" + i + "]",
                        "a secret would show in the list of processes; put it into 'env' or 'files'");
            }
        }
    }

    private void checkProcess() {
        fields.forbid("needs 'type: vm'", "vm");
        Artifact artifact = workload.getArtifact();
        if (artifact != null && artifact.getSource().getKind() == SourceKind.IMAGE) {
            fault("artifact.image", "an image needs 'type: container'");
            return;
        }
        if (artifact != null && artifact.getSource().getKind() == SourceKind.BUILD) {
            fault("artifact.build", "a Dockerfile needs 'type: container'");
            return;
        }
        workload.getPorts().forEach((name, port) -> {
            if (port.getTarget() != null) {
                fault(
                        "ports." + name + ".target",
                        "'target' is the port inside a container or a VM; a process listens on ${PORT_"
                                + Names.asVariable(name) + "}, which 'published' can fix");
            }
        });
        boolean mayRunByItself = artifact == null ? !fields.lacks("artifact") : !isTree(artifact.getSource());
        if (workload.getCommand().isEmpty() && !doubts("command") && !mayRunByItself) {
            fault("command", "a process needs a 'command', unless its artifact is a JAR or a WAR");
        }
    }

    private static boolean isTree(Source source) {
        Git git = source.getGit();
        return source.getKind() == SourceKind.FLIST
                || (git != null && git.getOutput() == null)
                || TARBALL.matcher(source.getFileName()).matches();
    }

    private void checkHeat() {
        requireSource("a stack needs a HOT template as its artifact, by url, path, blob or git");
        fields.forbid(
                "does not apply to a stack; give its template 'parameters' or 'secrets'",
                "command",
                "args",
                "env",
                "files",
                "ports",
                "health",
                "volumes",
                "resources",
                "vm");
        if (workload.getLifecycle() == Lifecycle.JOB) {
            fault("lifecycle", "a stack cannot be a job");
        }
        requireOneFile("a template");
        workload.getSecrets().keySet().stream()
                .filter(workload.getParameters()::containsKey)
                .forEach(name -> fault(Findings.child("secrets", name), "this is among the 'parameters' too"));
    }

    private void requireOneFile(String what) {
        Artifact artifact = workload.getArtifact();
        if (artifact == null || doubts("artifact")) {
            return;
        }
        if (artifact.getStrip() > 0) {
            fault("artifact.strip", "'strip' does not apply to " + what);
        }
        Git git = artifact.getSource().getGit();
        if (git != null && git.getOutput() == null) {
            fault("artifact.git", "expected 'output', since " + what + " is one file");
        }
    }

    private void checkContainer() {
        fields.forbid("needs 'type: vm'", "vm");
        requireSource(
                "a container needs an image, an flist or a Dockerfile to build, such as 'artifact: {image: nginx:1.27}'");
        Artifact artifact = workload.getArtifact();
        if (artifact != null && artifact.getSource().getKind() == SourceKind.FLIST) {
            if (workload.getCommand().isEmpty() && !doubts("command")) {
                fault("command", "a container needs a 'command' when its root is an flist, which has no entrypoint");
            }
            if (artifact.getStrip() > 0) {
                fault("artifact.strip", "'strip' does not apply to a container's root");
            }
        }
        workload.getVolumes().forEach((name, path) -> {
            if (!path.startsWith("/")) {
                fault("volumes." + name, "a container's volume needs an absolute path");
            }
        });
        if (workload.getJob().getMounts().stream()
                .anyMatch(mount -> !mount.getPath().startsWith("/"))) {
            fault("mounts", "a container's volume needs an absolute path");
        }
    }

    private void checkVm() {
        requireSource("a VM needs a disk image as its artifact, by url, path, blob, glance or git");
        fields.forbid(
                "does not apply to a VM; set the guest up with 'vm.userData'",
                "command",
                "args",
                "env",
                "files",
                "secrets");
        workload.getVolumes().keySet().stream()
                .filter(name -> name.length() > MAX_DISK_NAME)
                .forEach(name -> fault(
                        Findings.child("volumes", name),
                        "a guest knows a disk by a name of at most " + MAX_DISK_NAME + " characters"));
        if (workload.getVolumes().size() > MAX_DISKS) {
            fault(
                    "volumes",
                    "expected at most " + MAX_DISKS + " disks, found "
                            + workload.getVolumes().size());
        }
        if (workload.getLifecycle() == Lifecycle.JOB) {
            fault("lifecycle", "a VM cannot be a job, because it has no exit code");
        }
        long memory = workload.getResources().getMemoryBytes();
        if (memory > 0 && memory < MIN_GUEST_MEMORY_BYTES) {
            fault("resources.memory", "this is all the memory that the guest has; expected at least 16Mi");
        }
        requireOneFile("a disk image");
        if (workload.getHealth().getKind() == CheckKind.COMMAND) {
            fault("health.command", "no command can be run in a guest; check it with 'http' or 'tcp'");
        }
        workload.getPorts().forEach((name, port) -> {
            if (port.getTarget() == null && !doubts("ports." + name)) {
                fault("ports." + name, "a VM's port needs 'target', the port inside the guest");
            }
        });
    }

    private void requireSource(String message) {
        Artifact artifact = workload.getArtifact();
        if (!doubts("artifact")
                && (artifact == null || !Sources.suits(artifact.getSource().getKind(), workload.getType()))) {
            fault("artifact", message);
        }
    }

    private void checkPlacement() {
        String node = workload.getNode();
        if (node == null) {
            return;
        }
        if (!workload.getNodeLabels().isEmpty()) {
            fault("nodeLabels", "expected 'node' or 'nodeLabels', found both");
        }
        if (workload.getReplicas() > 1) {
            workload.getPorts().forEach((name, port) -> {
                if (port.getPublished() != null) {
                    fault(
                            "ports." + name + ".published",
                            "%d replicas on node '%s' cannot share port %d; leave out 'published' or 'node'"
                                    .formatted(workload.getReplicas(), node, port.getPublished()));
                }
            });
        }
    }

    private void checkPaths() {
        Map<String, String> taken = new TreeMap<>();
        workload.getVolumes().forEach((name, path) -> claim(taken, path, true, Findings.child("volumes", name)));
        workload.getJob()
                .getMounts()
                .forEach(
                        mount -> claim(taken, mount.getPath(), true, Findings.child("mounts", JobReader.keyOf(mount))));
        boolean absolute = workload.getType() == WorkloadType.CONTAINER;
        workload.getFiles().keySet().forEach(path -> claim(taken, path, absolute, Findings.child("files", path)));
        taken.forEach((path, owner) -> {
            for (int end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
                String above = taken.get(path.substring(0, end));
                if (above != null && above.startsWith("files.")) {
                    fault(owner, "this path needs a folder where " + above + " is a file");
                } else if (above != null && !owner.startsWith("files") && !absolute) {
                    // The node would put its link inside the other volume, in place of what is stored there.
                    fault(owner, "a process cannot have one volume inside another, and this is inside " + above);
                }
            }
        });
    }

    private void claim(Map<String, String> taken, String path, boolean mayBeAbsolute, String owner) {
        List<String> segments = Stream.of(path.split("/"))
                .filter(segment -> !segment.isEmpty() && !segment.equals("."))
                .toList();
        if (segments.contains("..") || (path.startsWith("/") && !mayBeAbsolute)) {
            fault(
                    owner,
                    mayBeAbsolute
                            ? "a path cannot hold '..'"
                            : "expected a path inside the working folder, without '..' or a leading /");
        } else if (path.chars().anyMatch(c -> c == '\\' || Character.isISOControl(c))) {
            fault(owner, "a path has / between its folders, and no backslash or control character");
        } else if (segments.isEmpty() || (path.endsWith("/") && owner.startsWith("files."))) {
            fault(owner, "expected a path that ends in a name");
        } else if (path.getBytes(UTF_8).length > MAX_PATH_BYTES
                || segments.stream().anyMatch(segment -> segment.getBytes(UTF_8).length > MAX_SEGMENT_BYTES)) {
            fault(owner, "a path has at most " + MAX_PATH_BYTES + " bytes, and " + MAX_SEGMENT_BYTES + " in each name");
        } else {
            String other = taken.putIfAbsent((path.startsWith("/") ? "/" : "") + String.join("/", segments), owner);
            if (other != null) {
                fault(owner, "this is the same path as " + other);
            }
        }
    }

    private boolean doubts(String path) {
        return whole.findings().doubts(whole.path() + "." + path);
    }

    private void fault(String path, String message) {
        whole.findings().add(whole.path() + "." + path, message);
    }
}
