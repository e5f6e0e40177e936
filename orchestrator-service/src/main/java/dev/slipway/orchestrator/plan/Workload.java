package dev.slipway.orchestrator.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.plan.Volumes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

public record Workload(
        String name,
        WorkloadType type,
        Lifecycle lifecycle,
        @Nullable Artifact artifact,
        List<String> command,
        List<String> args,
        Map<String, String> env,
        Map<String, String> files,
        Map<String, String> secrets,
        Map<String, Port> ports,
        HealthCheck health,
        Map<String, String> volumes,
        Resources resources,
        int replicas,
        boolean everyNode,
        @Nullable String node,
        Map<String, String> nodeLabels,
        List<String> dependsOn,
        Update update,
        Duration stallTimeout,
        Duration stopTimeout,
        @Nullable Vm vm,
        Map<String, String> parameters,
        @Nullable Boolean init,
        Map<String, String> links,
        List<String> expose,
        @Nullable String user,
        @Nullable String workingDir,
        Job job,
        @Nullable String renamedFrom) {

    /** Longer than a dependency's restart or a long pause to collect garbage, which mend themselves. */
    private static final Duration RESTART_AFTER = Duration.ofMinutes(2);

    private static final Pattern ADDRESS_VARIABLE = Pattern.compile("\\$\\{\\w+_(ADDRESS|HOST|PORT)}");

    private static final Duration ERRAND_MAY_STALL = Duration.ofMinutes(5);

    public enum Lifecycle {
        UNKNOWN,
        SERVICE,
        JOB
    }

    public boolean isVm() {
        return type == WorkloadType.VM;
    }

    /** A guest is told the addresses of its dependencies only if its user data names one. Otherwise a change in those does not restart it. */
    public boolean isToldAddresses() {
        return !isVm()
                || (vm != null
                        && vm.template().filter(ADDRESS_VARIABLE.asPredicate()).isPresent());
    }

    public boolean hasPorts() {
        return !ports.isEmpty() || !expose.isEmpty();
    }

    /** From each host name that it knows to a workload. Only a container knows any. */
    public Map<String, String> neighbours() {
        Map<String, String> neighbours = new TreeMap<>();
        if (type == WorkloadType.CONTAINER) {
            dependsOn.forEach(dependency -> neighbours.put(dependency, dependency));
            neighbours.putAll(links);
        }
        return neighbours;
    }

    public boolean isJob() {
        return lifecycle == Lifecycle.JOB;
    }

    public boolean isScheduled() {
        return job.schedule() != null;
    }

    /** Whether it has been scaled to 0. */
    public boolean isStopped() {
        return !everyNode && replicas == 0;
    }

    /** Zero for never. A guest is rebooted only if its plan asks for that. */
    public Duration restartAfter() {
        return requireNonNullElse(health.restartAfter(), isVm() ? Duration.ZERO : RESTART_AFTER);
    }

    /** Whether nothing in its definition ties an instance to the node that it is on. */
    public boolean isMovable() {
        return !everyNode && node == null && !hasVolumes() && job.mounts().isEmpty();
    }

    public boolean hasVolumes() {
        return !volumeNames().isEmpty();
    }

    /** Whether a new artifact could harm what it has stored. A stack is there to be updated. */
    public boolean holdsData() {
        return hasVolumes() && type != WorkloadType.HEAT;
    }

    /** Sorted. A VM's disk and a stack count as volumes. */
    public List<String> volumeNames() {
        String own = isVm() ? Volumes.VM_DISK : type == WorkloadType.HEAT ? Volumes.STACK : null;
        return Stream.concat(Stream.ofNullable(own), volumes.keySet().stream())
                .sorted()
                .toList();
    }

    public List<Integer> publishedPorts() {
        return ports.values().stream()
                .map(Port::published)
                .filter(Objects::nonNull)
                .toList();
    }

    /** By each port's name, sorted. */
    public Map<String, Front> fronts() {
        Map<String, Front> fronts = new TreeMap<>();
        ports.forEach((name, port) -> Optional.ofNullable(port.front()).ifPresent(front -> fronts.put(name, front)));
        return fronts;
    }

    /** By each port's name, sorted. */
    public Map<String, Integer> stablePorts() {
        Map<String, Integer> numbers = new TreeMap<>();
        fronts().forEach((name, front) ->
                Optional.ofNullable(front.stable()).ifPresent(number -> numbers.put(name, number)));
        return numbers;
    }

    /** The numbers that a dependent can know without being told. */
    public List<Integer> fixedPorts() {
        return Stream.concat(publishedPorts().stream(), stablePorts().values().stream())
                .toList();
    }

    /** Whether proxies can count its requests. */
    public boolean speaksHttp() {
        return fronts().values().stream().anyMatch(front -> front.proxy() != Front.Mode.TCP);
    }

    /** Also those that only a download, a build or a proxy needs. */
    public Set<String> secretNames() {
        Set<String> names = heldSecretNames();
        fronts().values()
                .forEach(front -> Optional.ofNullable(front.certificate()).ifPresent(names::add));
        Optional.ofNullable(artifact).map(Artifact::auth).ifPresent(names::add);
        source().map(Source::build)
                .ifPresent(build -> names.addAll(build.secrets().values()));
        return names;
    }

    /** Those whose values an instance is started with. */
    public Set<String> heldSecretNames() {
        Set<String> names = new TreeSet<>(secrets.values());
        Stream.of(env, files, health.headers())
                .flatMap(texts -> texts.values().stream())
                .forEach(text -> names.addAll(SecretNames.in(text)));
        Optional.ofNullable(vm).flatMap(Vm::template).ifPresent(text -> names.addAll(SecretNames.in(text)));
        return names;
    }

    /** One that only polls follows a name of its own, which nobody can announce. */
    public Optional<String> follow() {
        return Optional.ofNullable(artifact).map(Artifact::follow).or(() -> poll().map(interval -> name + ".poll"));
    }

    public Optional<Duration> poll() {
        return Optional.ofNullable(artifact).map(Artifact::poll);
    }

    public Optional<Source> source() {
        return Optional.ofNullable(artifact).map(Artifact::source);
    }

    /** A source that a node has yet to look up: it has no digest, or one that was written for another source. */
    public Optional<Source> unpinnedSource() {
        return source().filter(source -> source.sha256() == null || source.isStale());
    }

    public @Nullable String digest() {
        return source().filter(source -> !source.isStale()).map(Source::sha256).orElse(null);
    }

    /** Equal for two workloads that one look-up serves. Empty for one that needs none. */
    public Optional<List<Object>> lookUp() {
        return unpinnedSource()
                .map(source -> List.of(
                        source.place(),
                        Optional.ofNullable(source.revision()),
                        Optional.ofNullable(source.sha256()),
                        source.pinState()));
    }

    /** Also true without an artifact. */
    public boolean isConfirmed() {
        return source().map(source -> source.pinState() == PinState.CONFIRMED).orElse(true);
    }

    public Workload confirmed() {
        return isConfirmed() ? this : withPinState(PinState.CONFIRMED);
    }

    public Workload pinned(@Nullable String sha256, @Nullable String revision) {
        return withSource(source().orElseThrow().pinned(sha256, revision));
    }

    /** With the other's digest, if it has none itself and both name one place. */
    public Workload pinnedLike(Workload other) {
        return unpinnedSource()
                .flatMap(unpinned -> other.source().filter(unpinned::names))
                .map(known -> pinned(known.sha256(), known.revision()))
                .orElse(this);
    }

    Workload withPinState(PinState state) {
        return withSource(source().orElseThrow().withPinState(state));
    }

    public Workload withSource(Source source) {
        Artifact before = requireNonNull(artifact);
        return withArtifact(new Artifact(source, before.auth(), before.strip(), before.follow(), before.poll()));
    }

    /** With the other's content. Its own login stays, and so does the branch that it follows. */
    public Workload withBuildOf(Workload other) {
        Artifact own = requireNonNull(artifact);
        Artifact theirs = requireNonNull(other.artifact);
        Git followed = follow().isPresent() ? own.source().git() : null;
        Source source = followed == null ? theirs.source() : theirs.source().onRef(followed.ref());
        return withArtifact(new Artifact(
                source, own.auth(), theirs.strip(), own.follow(), source.git() == null ? null : own.poll()));
    }

    Workload withReplicas(int replicas) {
        return new Workload(
                name,
                type,
                lifecycle,
                artifact,
                command,
                args,
                env,
                files,
                secrets,
                ports,
                health,
                volumes,
                resources,
                replicas,
                everyNode,
                node,
                nodeLabels,
                dependsOn,
                update,
                stallTimeout,
                stopTimeout,
                vm,
                parameters,
                init,
                links,
                expose,
                user,
                workingDir,
                job,
                renamedFrom);
    }

    /**
     * As a run has it. A service's ports and volumes stay with its replicas.
     *
     * @param other in place of its command and arguments, unless it is empty. It is tried once
     * @param timeout in place of the job's
     */
    public Workload forRun(List<String> other, @Nullable Duration timeout) {
        boolean own = other.isEmpty();
        var once = new Job(null, timeout != null ? timeout : job.timeout(), own ? job.retries() : 0, job.mounts());
        return new Workload(
                name,
                type,
                Lifecycle.JOB,
                artifact,
                own ? command : other,
                own ? args : List.of(),
                env,
                files,
                secrets,
                Map.of(),
                HealthCheck.NONE,
                isJob() ? volumes : Map.of(),
                resources,
                1,
                false,
                node,
                nodeLabels,
                dependsOn,
                update,
                stallTimeout,
                stopTimeout,
                vm,
                parameters,
                init,
                links,
                List.of(),
                user,
                workingDir,
                once,
                null);
    }

    /**
     * A job that stands for the packing or unpacking of volumes.
     *
     * @param folders by volume, its folder in the archive
     * @param archive its digest, once there is one
     * @param asTheWorker for the volumes of what is no container. The job then has a {@code user}
     */
    public static Workload forErrand(
            String name, Map<String, String> folders, @Nullable String archive, boolean asTheWorker) {
        Artifact artifact = archive == null
                ? null
                : new Artifact(
                        new Source(
                                SourceKind.BLOB,
                                "sha256:" + archive,
                                archive,
                                List.of(),
                                "volumes.tar",
                                null,
                                null,
                                PinState.CONFIRMED,
                                null),
                        null,
                        0,
                        null,
                        null);
        var update = new Update(null, Duration.ZERO, Duration.ZERO, Duration.ZERO, null, List.of(), 0, 0);
        return new Workload(
                name,
                WorkloadType.PROCESS,
                Lifecycle.JOB,
                artifact,
                List.of(),
                List.of(),
                Map.of(),
                Map.of(),
                Map.of(),
                Map.of(),
                HealthCheck.NONE,
                new TreeMap<>(folders),
                Resources.NONE,
                1,
                false,
                null,
                Map.of(),
                List.of(),
                update,
                ERRAND_MAY_STALL,
                Duration.ZERO,
                null,
                Map.of(),
                null,
                Map.of(),
                List.of(),
                asTheWorker ? "worker" : null,
                null,
                Job.NONE,
                null);
    }

    private Workload withArtifact(@Nullable Artifact artifact) {
        return new Workload(
                name,
                type,
                lifecycle,
                artifact,
                command,
                args,
                env,
                files,
                secrets,
                ports,
                health,
                volumes,
                resources,
                replicas,
                everyNode,
                node,
                nodeLabels,
                dependsOn,
                update,
                stallTimeout,
                stopTimeout,
                vm,
                parameters,
                init,
                links,
                expose,
                user,
                workingDir,
                job,
                renamedFrom);
    }
}
