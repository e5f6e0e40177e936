package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.plan.Fingerprint;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Front;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Job;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Mount;
import dev.slipway.schemas.plan.Overlap;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.ProxyMode;
import dev.slipway.schemas.plan.Schedule;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Workloads for simulated nodes, which take a workload's fate from its definition. */
public final class Workloads {

    /** A command that exits before it is RUNNING. */
    public static final List<String> CRASH = List.of("crash");

    /** A command that exits twice within a second of being RUNNING, and counts as a crash loop from then on. */
    public static final List<String> DIES = List.of("dies");

    /** A command that passes its check, and fails a fifth of its requests. */
    public static final List<String> FLAWED = List.of("flawed");

    private static final Pattern URL_OF_A_BUILD = Pattern.compile("http://hub/(\\d+)/app");

    static {
        AvroBytes.trustGeneratedClasses();
    }

    private Workloads() {}

    /** A service with one dynamic port. */
    public static Workload.Builder service(String name, int build) {
        return Workload.newBuilder()
                .setName(name)
                .setCommand(List.of("serve"))
                .setArtifact(artifact(build(build), null))
                .setPorts(Map.of("http", new Port(null, null, Protocol.TCP, null)));
    }

    public static Workload.Builder job(String name, int build) {
        return service(name, build).setLifecycle(Lifecycle.JOB).setPorts(Map.of());
    }

    public static Workload.Builder scheduled(String cron, Overlap overlap, Workload.Builder job) {
        return job.setJob(
                Job.newBuilder().setSchedule(new Schedule(cron, "UTC", overlap)).build());
    }

    /** The volume of {@link #database}. */
    public static Workload.Builder mounting(String owner, Workload.Builder job) {
        return job.setDependsOn(List.of(owner))
                .setJob(Job.newBuilder(job.build().getJob())
                        .setMounts(List.of(new Mount(owner, 0, "data", "/db")))
                        .build());
    }

    public static Workload.Builder database(String name, int build) {
        return service(name, build).setVolumes(Map.of("data", "/data"));
    }

    public static Workload.Builder onPort(int port, Workload.Builder workload) {
        return workload.setPorts(Map.of("http", new Port(port, null, Protocol.TCP, null)));
    }

    public static Workload.Builder behind(int stable, Workload.Builder workload) {
        Front front =
                Front.newBuilder().setStable(stable).setProxy(ProxyMode.HTTP).build();
        return workload.setPorts(Map.of("http", new Port(null, null, Protocol.TCP, front)));
    }

    static Integer stablePort(Workload workload) {
        return Optional.ofNullable(workload.getPorts().get("http"))
                .map(Port::getFront)
                .map(Front::getStable)
                .orElse(null);
    }

    public static Artifact artifact(Source source, String follow) {
        return new Artifact(source, null, 0, follow, null);
    }

    public static Source build(int build) {
        return new Source(
                SourceKind.URL,
                "http://hub/" + build + "/app",
                digest(build),
                List.of(),
                "app",
                null,
                null,
                PinState.CONFIRMED,
                null);
    }

    /** Whatever {@link World#latestBuild} is when a node looks. */
    public static Source latest() {
        return new Source(
                SourceKind.URL, "http://hub/latest/app", null, List.of(), "app", null, null, PinState.CONFIRMED, null);
    }

    /** A branch that is at {@link #commit} of {@link World#latestBuild}. */
    public static Artifact polled() {
        Source branch = Source.newBuilder()
                .setKind(SourceKind.GIT)
                .setLocation("git://hub/shop")
                .setGit(new Git("main", List.of(), null))
                .build();
        return new Artifact(branch, null, 0, null, 60_000L);
    }

    /** What editing a stored plan gives: the URL of one build with the digest of another. */
    public static Source editedTo(int build, Source stored) {
        return Source.newBuilder(stored).setLocation(build(build).getLocation()).build();
    }

    static boolean contradictsItsPin(Source source) {
        return source.getSha256() != null
                && buildAt(source)
                        .filter(build -> !source.getSha256().equals(digest(build)))
                        .isPresent();
    }

    /** Empty for a name that moves. */
    static Optional<Integer> buildAt(Source source) {
        return Optional.of(URL_OF_A_BUILD.matcher(source.getLocation()))
                .filter(Matcher::matches)
                .map(url -> Integer.parseInt(url.group(1)));
    }

    /** What a repository's refs name while this is the latest build. */
    public static String commit(int build) {
        return digest(build).substring(24);
    }

    public static String digest(int build) {
        String digits = Integer.toString(build);
        return "0".repeat(64 - digits.length()) + digits;
    }

    public static Plan plan(Workload.Builder... workloads) {
        return new Plan(Arrays.stream(workloads).map(Workload.Builder::build).toList(), null);
    }

    public static Map<String, Workload> byName(Plan plan) {
        Map<String, Workload> workloads = new LinkedHashMap<>();
        plan.getWorkloads().forEach(workload -> workloads.put(workload.getName(), workload));
        return workloads;
    }

    public static Workload withSource(Workload workload, Source source) {
        Workload copy = Workload.newBuilder(workload).build();
        copy.getArtifact().setSource(source);
        return copy;
    }

    public static String fingerprint(Workload workload) {
        return Fingerprint.of(AvroMapping.fromAvro(dev.slipway.orchestrator.plan.Workload.class, workload));
    }

    static boolean isJob(Workload workload) {
        return workload.getLifecycle() == Lifecycle.JOB;
    }

    static boolean isBroken(Workload workload) {
        return workload.getCommand().equals(CRASH) || workload.getCommand().equals(DIES);
    }

    static List<Integer> publishedPorts(Workload workload) {
        return workload.getPorts().values().stream()
                .map(Port::getPublished)
                .filter(Objects::nonNull)
                .toList();
    }

    /** By the digest that it has fetched, which its node may not have been told again. */
    static boolean isInstanceOf(Workload workload, SimulatedNode.Work work) {
        Source source = workload.getArtifact().getSource();
        return source.getSha256().equals(work.sha256)
                && fingerprint(workload).equals(fingerprint(withSource(work.definition(), source)));
    }
}
