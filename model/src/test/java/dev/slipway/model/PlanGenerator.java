package dev.slipway.model;

import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Build;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.Firmware;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Job;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.plan.Vm;
import dev.slipway.schemas.plan.Wave;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Valid plans that use every field, with texts that YAML likes to misread. */
record PlanGenerator(Random random) {

    private static final List<String> AWKWARD = List.of(
            "",
            " ",
            "no",
            "010",
            "1.10",
            "null",
            "~",
            "a: b",
            "*x",
            "${PORT_HTTP}",
            "${var:TITLE} $${var:TITLE}",
            "two\nlines\n",
            "\t",
            "Grüße 🚢",
            "\"\\",
            "\u007F\u0085");

    Plan plan() {
        return new Plan(
                IntStream.rangeClosed(0, random.nextInt(3))
                        .mapToObj(this::workload)
                        .toList(),
                null);
    }

    private Workload workload(int index) {
        WorkloadType type = pick(WorkloadType.PROCESS, WorkloadType.CONTAINER, WorkloadType.VM);
        boolean vm = type == WorkloadType.VM;
        boolean container = type == WorkloadType.CONTAINER;
        CheckKind unchecked = container ? CheckKind.IMAGE : CheckKind.NONE;
        boolean job = !vm && random.nextInt(4) == 0;
        boolean everyNode = random.nextInt(4) == 0;
        int replicas = everyNode ? 1 : pick(1, 1, 7);
        String node = replicas == 1 ? pick(null, "edge-1") : null;
        Map<String, Port> ports = new HashMap<>();
        for (String name : job ? List.<String>of() : some("http", "admin", "pg-main")) {
            Integer target = vm ? Integer.valueOf(22) : pick(null, 80);
            ports.put(
                    name,
                    new Port(
                            pick(null, 8_000 + 10 * index + ports.size()),
                            type == WorkloadType.PROCESS ? null : target,
                            Protocol.TCP,
                            null));
        }
        return new Workload(
                "w" + index,
                type,
                job ? Lifecycle.JOB : Lifecycle.SERVICE,
                !vm && random.nextInt(3) == 0 ? built(type) : artifact(type),
                vm ? List.of() : List.of("app", text()),
                vm ? List.of() : some(text(), text()),
                vm ? Map.of() : texts("MODE", "discovery.type", "Logging:Level", "hosts[0]", "2FA"),
                vm ? Map.of() : texts("a.ini", "conf/b c.ini"),
                vm ? Map.of() : pick(Map.of(), Map.of("KEY", "shop.key")),
                ports,
                job
                        ? new HealthCheck(
                                unchecked, null, null, 300_000L, 2_000L, false, Map.of(), List.of(), null, null, null)
                        : health(List.copyOf(ports.keySet()), vm, unchecked),
                pick(Map.of(), Map.of("data", vm ? Long.toString(size()) : "/var/lib/shop")),
                new Resources(pick(0L, 1L, 500L, 10_000L), pick(0L, vm ? 512_000_000L : size())),
                replicas,
                everyNode,
                node,
                node == null ? pick(Map.of(), Map.of("region", "010")) : Map.of(),
                index == 0 ? List.of() : some("w0"),
                new Update(
                        pick(null, 2),
                        pick(0L, 2_000L, millis()),
                        pick(0L, 10_000L, millis()),
                        pick(30_000L, millis()),
                        null,
                        job ? List.of() : pick(List.of(), waves()),
                        everyNode && !job ? pick(0, 3) : 0,
                        0),
                pick(120_000L, millis()),
                pick(0L, 30_000L, millis()),
                vm
                        ? new Vm(
                                pick(null, size()),
                                some("ssh-ed25519 AAAA me"),
                                pick(null, "#cloud-config\n"),
                                pick(false, true),
                                pick(Firmware.AUTO, Firmware.UEFI),
                                false)
                        : null,
                Map.of(),
                container ? pick(true, false) : null,
                container ? pick(Map.of(), Map.of("w0", "w0"), Map.of("my_db", "w0")) : Map.of(),
                container && !job ? some("53/udp", "5432/tcp", "image") : List.of(),
                container ? pick(null, "1000:1000") : null,
                container ? pick(null, "/srv") : null,
                job
                        ? new Job(null, pick(null, millis()), pick(0, 3), List.of())
                        : Job.newBuilder().build(),
                null);
    }

    private List<Wave> waves() {
        return List.of(new Wave(Map.of("site", "010"), null, true, 0L), new Wave(Map.of(), 10, false, millis()));
    }

    private Artifact built(WorkloadType type) {
        Build.Builder build =
                Build.newBuilder().setEnv(texts("MODE")).setSecrets(pick(Map.of(), Map.of("TOKEN", "npm")));
        Source.Builder source = Source.newBuilder().setKind(SourceKind.GIT).setLocation("https://git.example/shop.git");
        if (type == WorkloadType.PROCESS) {
            source.setGit(new Git("main", List.of("make"), null));
            build.setImage("node:22").setCache(some("/go/pkg", "~/.npm"));
        } else if (random.nextBoolean()) {
            source.setGit(new Git("main", List.of(), null));
            build.setDockerfile("Dockerfile").setContext(pick(null, "web")).setTarget(pick(null, "live"));
        } else {
            source.setKind(SourceKind.BUILD).setLocation("sha256:" + Plans.DIGEST);
            build.setDockerfile(pick("Dockerfile", "docker/web"));
        }
        return new Artifact(
                source.setBuild(build.build())
                        .setSha256(pick(null, Plans.DIGEST))
                        .build(),
                null,
                0,
                null,
                null);
    }

    private Artifact artifact(WorkloadType type) {
        String digest = pick(null, Plans.DIGEST);
        List<String> mirrors = digest == null ? List.of() : some("https://eu.example/a", "http://[::1]:81/a?b");
        String name = pick("artifact", "shop.jar", "other name");
        Source source = type == WorkloadType.CONTAINER
                ? new Source(
                        SourceKind.IMAGE,
                        "nginx:1.27",
                        digest,
                        List.of(),
                        "artifact",
                        null,
                        null,
                        PinState.CONFIRMED,
                        null)
                : pick(
                        new Source(
                                SourceKind.URL,
                                "https://me:pw@hub/shop.jar?sig={a}",
                                digest,
                                mirrors,
                                name,
                                null,
                                null,
                                PinState.CONFIRMED,
                                null),
                        new Source(
                                SourceKind.BLOB,
                                "sha256:" + Plans.DIGEST,
                                Plans.DIGEST,
                                List.of(),
                                name,
                                null,
                                null,
                                PinState.CONFIRMED,
                                null));
        boolean process = type == WorkloadType.PROCESS;
        String auth = source.getKind() == SourceKind.BLOB ? null : pick(null, "hub-login");
        Artifact artifact = new Artifact(source, auth, process ? pick(0, 2) : 0, pick(null, "shop-web"), null);
        return process ? pick(null, artifact) : artifact;
    }

    private HealthCheck health(List<String> ports, boolean vm, CheckKind unchecked) {
        long minUptime = pick(0L, 2_000L, millis());
        if (ports.isEmpty() || random.nextInt(3) == 0) {
            return new HealthCheck(
                    unchecked, null, null, 300_000L, minUptime, false, Map.of(), List.of(), null, null, null);
        }
        HealthCheck.Builder check = HealthCheck.newBuilder()
                .setStartTimeoutMillis(pick(300_000L, millis()))
                .setMinUptimeMillis(minUptime)
                .setTimeoutMillis(pick(null, millis()))
                .setIntervalMillis(pick(null, 100 + millis()));
        if (!vm && random.nextInt(3) == 0) {
            return check.setKind(CheckKind.COMMAND)
                    .setCommand(List.of("pg_isready", text()))
                    .build();
        }
        check.setPort(ports.get(random.nextInt(ports.size())));
        return random.nextBoolean()
                ? check.setKind(CheckKind.TCP).build()
                : check.setKind(CheckKind.HTTP)
                        .setPath("/healthz?deep=1")
                        .setHttps(random.nextBoolean())
                        .setHeaders(pick(Map.of(), Map.of("Host", "shop.example")))
                        .build();
    }

    private long millis() {
        return pick(1L, 1_000L, 60_000L) * (1 + random.nextInt(5_000));
    }

    private long size() {
        return pick(1_000_001L, 1_000_000L, 1L << 20, 1L << 30) * (1 + random.nextInt(2_000));
    }

    private String text() {
        return AWKWARD.get(random.nextInt(AWKWARD.size()));
    }

    private Map<String, String> texts(String... keys) {
        return some(keys).stream().collect(Collectors.toMap(key -> key, key -> text()));
    }

    private List<String> some(String... items) {
        return Stream.of(items).filter(item -> random.nextBoolean()).toList();
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
