package dev.slipway.model;

import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Firmware;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.ProxyMode;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.plan.VariableNames;
import dev.slipway.schemas.plan.Vm;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads one workload's fields and fills in their defaults. */
final class WorkloadReader {

    static final List<String> KEYS = List.of(
            "type",
            "lifecycle",
            "artifact",
            "command",
            "args",
            "env",
            "files",
            "secrets",
            "ports",
            "health",
            "volumes",
            "resources",
            "replicas",
            "node",
            "nodeLabels",
            "dependsOn",
            "links",
            "expose",
            "update",
            "stallTimeout",
            "stopTimeout",
            "init",
            "user",
            "workingDir",
            "vm",
            "parameters",
            "schedule",
            "timeout",
            "retries",
            "mounts",
            "renamedFrom");

    private static final Pattern PART_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,62}");
    private static final Pattern USER = Pattern.compile("\\w[\\w.-]{0,63}(:\\w[\\w.-]{0,63})?");
    private static final Pattern ABSOLUTE = Pattern.compile("/\\P{Cc}{0,1023}");
    private static final Pattern LABEL = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._/-]{0,127}");
    private static final Pattern CORES =
            Pattern.compile("((?:\\d{1,6}(?:\\.\\d{1,20})?|\\.\\d{1,20})(?:[eE][+-]?\\d{1,2})?)\\h*(m)?");

    /** The look-ahead refuses a second line at once, where the rest would take quadratic time to. */
    private static final Pattern PUBLIC_KEY = Pattern.compile("(?=.*+\\z)(.* )?(ssh|ecdsa|sk)-\\S+\\h+AAAA.*");

    static final int MAX_PORT = 65_535;

    /** Each port becomes three variables of every workload that depends on this one. */
    private static final int MAX_PORTS = 100;

    private final SourceReader sources;

    WorkloadReader(Map<String, String> uploads) {
        this.sources = new SourceReader(uploads);
    }

    Workload read(String name, Field field) {
        if (!Names.isDnsLabel(name)) {
            field.fault(Names.notADnsLabel(name));
        }
        Section fields = field.section("{command: [bin/app]}", KEYS);
        Workload workload = new Workload();
        workload.setName(name);
        workload.setType(fields.get("type")
                .flatMap(type -> type.oneOf(
                        List.of(WorkloadType.PROCESS, WorkloadType.CONTAINER, WorkloadType.VM, WorkloadType.HEAT)))
                .orElse(WorkloadType.PROCESS));
        workload.setLifecycle(fields.get("lifecycle")
                .flatMap(lifecycle -> lifecycle.oneOf(List.of(Lifecycle.SERVICE, Lifecycle.JOB)))
                .orElse(Lifecycle.SERVICE));
        readProgram(fields, workload);
        readSurroundings(fields, workload);
        readPlacement(fields, workload);
        workload.setJob(JobReader.read(fields));
        readRollout(fields, workload);
        Vm vm = workload.getVm();
        if (vm != null && vm.getUserData() != null) {
            vm.setTemplated(VariableRules.refersToAny(vm.getUserData(), workload));
        }
        new WorkloadRules(workload, fields, field).check();
        return workload;
    }

    private void readProgram(Section fields, Workload workload) {
        workload.setArtifact(fields.get("artifact")
                .map(artifact -> artifact(artifact, workload.getType() == WorkloadType.CONTAINER))
                .orElse(null));
        workload.setCommand(list(fields, "command", "[bin/app, --verbose] or [sh, -c, \"...\"]", Field::text));
        workload.setArgs(list(fields, "args", "[--verbose]", Field::text));
        if (workload.getType() == WorkloadType.CONTAINER) {
            workload.setInit(fields.get("init").flatMap(Field::bool).orElse(true));
            workload.setUser(fields.get("user")
                    .flatMap(user -> user.matching(USER, "a user and perhaps a group, such as postgres or 1000:1000"))
                    .orElse(null));
            workload.setWorkingDir(fields.get("workingDir")
                    .flatMap(folder -> folder.matching(ABSOLUTE, "an absolute path"))
                    .orElse(null));
        }
        workload.setVm(
                fields.get("vm").isPresent() || workload.getType() == WorkloadType.VM
                        ? vm(fields.getOrBlank("vm"))
                        : null);
    }

    private static void readSurroundings(Section fields, Workload workload) {
        workload.setEnv(variables(fields.getOrBlank("env"), "{MODE: live}", Field::text));
        workload.setSecrets(secrets(fields));
        workload.setFiles(
                fields.getOrBlank("files").texts("{conf/app.ini: \"pool = 4\"}", (path, content) -> content.text()));
        workload.setVolumes(fields.getOrBlank("volumes")
                .map(
                        "{data: /var/lib/app}",
                        (name, volume) -> named(name, volume)
                                .flatMap(value -> workload.getType() == WorkloadType.VM
                                        ? value.bytes().map(String::valueOf)
                                        : value.word())));
        workload.setParameters(
                fields.getOrBlank("parameters").texts("{flavor: m1.small}", (name, value) -> value.text()));
        Field ports = fields.getOrBlank("ports");
        workload.setPorts(
                ports.map("{http: {}}", (name, port) -> named(name, port).map(WorkloadReader::port)));
        if (workload.getPorts().size() > MAX_PORTS) {
            ports.fault("expected at most " + MAX_PORTS + " ports, found "
                    + workload.getPorts().size());
            workload.setPorts(Map.of());
        }
        workload.setLinks(LinkReader.links(fields.getOrBlank("links")));
        workload.setExpose(fields.get("expose")
                .map(expose -> LinkReader.exposed(expose, MAX_PORTS))
                .orElse(List.of()));
        boolean portsKnown = !ports.findings().doubts(ports.path());
        workload.setHealth(HealthReader.read(
                fields.getOrBlank("health"),
                portsKnown ? workload.getPorts() : null,
                workload.getType() == WorkloadType.CONTAINER));
        workload.getPorts()
                .forEach((name, port) -> Optional.ofNullable(port.getFront())
                        .filter(front -> front.getProxy() == ProxyMode.UNKNOWN)
                        .ifPresent(front -> front.setProxy(Defaults.proxyMode(name, front, workload.getHealth()))));
    }

    private static void readPlacement(Section fields, Workload workload) {
        Section resources =
                fields.getOrBlank("resources").section("{cpu: 0.5, memory: 256Mi}", List.of("cpu", "memory"));
        workload.setResources(new Resources(
                resources
                        .get("cpu")
                        .flatMap(cpu -> cpu.as("cores, such as 2, 0.5 or 500m", WorkloadReader::cpuMillis))
                        .orElse(0L),
                resources.get("memory").flatMap(Field::bytes).orElse(0L)));
        workload.setReplicas(1);
        fields.get("replicas").ifPresent(replicas -> {
            if (saysAll(replicas)) {
                workload.setEveryNode(true);
            } else {
                replicas.as(
                                "a whole number of at least 1, or 'all'",
                                word -> Field.wholeNumber(word, 1, Integer.MAX_VALUE))
                        .ifPresent(count -> workload.setReplicas(count.intValue()));
            }
        });
        workload.setNode(fields.get("node").flatMap(Field::dnsLabel).orElse(null));
        workload.setNodeLabels(labels(fields));
    }

    static boolean saysAll(Field replicas) {
        return replicas.node() instanceof Node.Scalar
                && replicas.word().filter("all"::equalsIgnoreCase).isPresent();
    }

    static Map<String, String> labels(Section fields) {
        return fields.getOrBlank("nodeLabels")
                .map(
                        "{region: eu}",
                        (key, value) -> LABEL.matcher(key).matches()
                                ? value.word()
                                : value.refuse("a label's name is made of letters, digits and . _ / -"));
    }

    private static void readRollout(Section fields, Workload workload) {
        var dependencies = new TreeSet<>(list(fields, "dependsOn", "[db]", Field::dnsLabel));
        workload.getJob().getMounts().forEach(mount -> dependencies.add(mount.getWorkload()));
        workload.setDependsOn(List.copyOf(dependencies));
        workload.setRenamedFrom(
                fields.get("renamedFrom").flatMap(Field::dnsLabel).orElse(null));
        workload.setUpdate(UpdateReader.read(fields.getOrBlank("update"), workload));
        workload.setStallTimeoutMillis(
                fields.get("stallTimeout").flatMap(Field::positiveMillis).orElse(Defaults.STALL_TIMEOUT_MILLIS));
        workload.setStopTimeoutMillis(
                fields.get("stopTimeout").flatMap(Field::millis).orElse(Defaults.STOP_TIMEOUT_MILLIS));
    }

    private Artifact artifact(Field field, boolean forAContainer) {
        Section artifact =
                field.section("{url: https://host/app.tar.gz}", SourceReader.keysWith("auth", "strip", "follow"));
        Source source = sources.read(artifact, forAContainer);
        if (source.getKind() == SourceKind.IMAGE || (forAContainer && Sources.isBuilt(source))) {
            artifact.forbid("does not apply to an image", "strip");
        }
        Git git = source.getGit();
        if (git != null && git.getRef().equals(GitReader.DEFAULT_REF) && source.getRevision() == null) {
            artifact.forbid("needs 'git.ref', the branch whose pushes count", "follow");
        }
        // What was announced stands in for a URL, and leaves that URL's secret in the plan.
        if (artifact.get("follow").isEmpty()) {
            whyNoAuth(source).ifPresent(reason -> artifact.forbid(reason, "auth"));
        }
        return new Artifact(
                source,
                artifact.get("auth").flatMap(WorkloadReader::secretName).orElse(null),
                artifact.get("strip").flatMap(strip -> strip.integer(0, 100)).orElse(0),
                artifact.get("follow").flatMap(Field::dnsLabel).orElse(null),
                artifact.get("git")
                        .flatMap(GitReader::pollIn)
                        .flatMap(WorkloadReader::pollMillis)
                        .orElse(null));
    }

    private static Optional<Long> pollMillis(Field field) {
        return field.millis()
                .flatMap(millis -> millis >= 1000 ? Optional.of(millis) : field.refuse("expected at least 1s"));
    }

    private static Optional<String> whyNoAuth(Source source) {
        return Optional.ofNullable(
                switch (source.getKind()) {
                    case BLOB, BUILD -> "does not apply to an upload, which nodes get from the gateway";
                    case GLANCE -> "does not apply to Glance, for which a node has its clouds.yaml";
                    case GIT ->
                        GitReader.isOverHttp(source)
                                ? null
                                : "is for http and https; ssh uses the keys of the worker's user";
                    default -> null;
                });
    }

    private static Port port(Field field) {
        Section port = field.section(
                "{} or {stable: 8080}",
                Stream.concat(Stream.of("published", "target", "protocol"), FrontReader.KEYS.stream())
                        .toList());
        var read = new Port(
                port.get("published")
                        .flatMap(number -> number.integer(1, MAX_PORT))
                        .orElse(null),
                port.get("target")
                        .flatMap(number -> number.integer(1, MAX_PORT))
                        .orElse(null),
                port.get("protocol")
                        .flatMap(protocol -> protocol.oneOf(List.of(Protocol.TCP, Protocol.UDP)))
                        .orElse(Protocol.TCP),
                FrontReader.read(port).orElse(null));
        if (read.getProtocol() == Protocol.UDP) {
            port.forbid("is for TCP; a UDP port can be 'published'", "stable", "hosts");
        }
        return read;
    }

    private static Vm vm(Field field) {
        Section vm = field.section("{disk: 20Gi}", List.of("disk", "sshKeys", "userData", "disposable", "firmware"));
        Optional<String> userData = vm.get("userData").flatMap(Field::text).filter(text -> !text.isEmpty());
        return new Vm(
                vm.get("disk").flatMap(Field::bytes).orElse(null),
                list(vm, "sshKeys", "[ssh-ed25519 AAAA...]", WorkloadReader::publicKey),
                userData.orElse(null),
                vm.get("disposable").flatMap(Field::bool).orElse(false),
                vm.get("firmware")
                        .flatMap(firmware -> firmware.oneOf(List.of(Firmware.AUTO, Firmware.BIOS, Firmware.UEFI)))
                        .orElse(Firmware.AUTO),
                false);
    }

    private static Optional<String> publicKey(Field field) {
        return field.matching(PUBLIC_KEY, "one line of a public key, such as the content of id_ed25519.pub");
    }

    static Map<String, String> secrets(Section fields) {
        return variables(fields.getOrBlank("secrets"), "{DB_PASSWORD: shop-db}", WorkloadReader::secretName);
    }

    static Map<String, String> variables(Field field, String example, Function<Field, Optional<String>> reader) {
        return field.texts(
                example,
                (name, value) -> VariableNames.NAME.matcher(name).matches()
                        ? reader.apply(value)
                        : value.refuse(
                                "a variable's name is made of letters, digits and _ . - : [ ], and starts with a letter, a digit or _"));
    }

    static Optional<String> secretName(Field field) {
        return field.matching(SecretNames.NAME, "the name of a secret (letters, digits and . _ -), not its value");
    }

    private static Optional<Field> named(String name, Field field) {
        return PART_NAME.matcher(name).matches()
                ? Optional.of(field)
                : field.refuse("expected a name of up to 63 letters, digits, - and _, found " + Excerpts.quoted(name));
    }

    private static Optional<Long> cpuMillis(String text) {
        return Optional.of(CORES.matcher(text))
                .filter(Matcher::matches)
                .map(cores -> new BigDecimal(cores.group(1))
                        .movePointRight(cores.group(2) == null ? 3 : 0)
                        .doubleValue())
                .filter(millis -> millis >= 1 && millis < 1e9)
                .map(Math::round);
    }

    private static List<String> list(
            Section section, String key, String example, Function<Field, Optional<String>> reader) {
        return section.get(key).map(field -> field.list(example, reader)).orElse(List.of());
    }
}
