package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.state.UnitOfWork;
import dev.slipway.orchestrator.status.DeploymentKind;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One environment for the length of one decision. One that does not exist reads as empty, and its header is not saved. */
public record EnvironmentScope(String name, UnitOfWork work, Limits limits, Instant now) {

    public boolean exists() {
        return stored().isPresent();
    }

    /** One that was pruned goes on from its numbers. */
    public void create() {
        Header header = work.get(Tables.HEADERS.key(name)).orElseGet(() -> Header.empty(name));
        work.put(
                Tables.HEADERS.key(name),
                header.withRetention(header.retention().withPruned(false)));
    }

    public Header header() {
        return stored().orElseGet(() -> Header.empty(name));
    }

    public void update(UnaryOperator<Header> change) {
        stored().ifPresent(header -> work.put(Tables.HEADERS.key(name), change.apply(header)));
    }

    public void updateRelease(UnaryOperator<Header.Release> change) {
        update(header -> header.withRelease(change.apply(header.release())));
    }

    public void updateQueue(UnaryOperator<Header.Queue> change) {
        update(header -> header.withDeployments(change.apply(header.deployments())));
    }

    public void updateBuilds(UnaryOperator<Builds> change) {
        update(header -> header.withBuilds(change.apply(header.builds())));
    }

    public void updateRetention(UnaryOperator<Header.Retention> change) {
        update(header -> header.withRetention(change.apply(header.retention())));
    }

    public void updateSchedule(UnaryOperator<Header.Schedule> change) {
        update(header -> header.withSchedule(change.apply(header.schedule())));
    }

    /** It reads every instance. */
    public Environment environment() {
        return new Environment(this);
    }

    /** The version in force, which is empty before the first success and after a deletion. */
    public Blueprint current() {
        Header.Release release = header().release();
        return release.deployed() ? version(release.version()).orElseThrow().blueprint() : Blueprint.EMPTY;
    }

    /** What an announcement patches: the version in force, or else the last attempt at one. */
    public Blueprint latest() {
        return header().release().deployed() ? current() : target().orElse(Blueprint.EMPTY);
    }

    /** That of the running deployment, if it has one of its own, and else the version in force. */
    public Blueprint aimedAt() {
        return running()
                .filter(running -> !running.is(DeploymentKind.TRANSFER))
                .flatMap(running -> target())
                .orElseGet(this::current);
    }

    public Optional<Blueprint> target() {
        return work.get(Tables.TARGETS.key(name));
    }

    public Optional<Version> version(long number) {
        return number < 0 ? Optional.empty() : work.get(Tables.VERSIONS.key(name, number));
    }

    /** The numbers of those that are kept, the newest first. */
    public LongStream versionNumbers() {
        long oldest = header().retention().oldestVersion();
        return LongStream.iterate(header().release().version(), number -> number >= oldest, number -> number - 1);
    }

    public Optional<Deployment> deployment(String id) {
        return work.get(Tables.DEPLOYMENTS.key(name, id));
    }

    public Optional<Deployment> running() {
        return Optional.ofNullable(header().deployments().active()).flatMap(this::deployment);
    }

    /** The next first. */
    public List<Deployment> queued() {
        return header().deployments().queue().stream()
                .map(id -> deployment(id).orElseThrow())
                .toList();
    }

    /** The present version of each of these secrets that it has. */
    Map<String, Long> secretVersions(Set<String> names) {
        Map<String, Long> versions = new TreeMap<>();
        names.forEach(secret -> work.get(Tables.SECRETS.key(name, secret))
                .filter(found -> !found.removed())
                .ifPresent(found -> versions.put(secret, found.version())));
        return versions;
    }

    /** @param id empty for the environment itself */
    public void send(Message.Kind kind, String id, @Nullable Record value) {
        work.send(kind, name, id, value);
    }

    public Timers timers() {
        return new Timers(this);
    }

    private Optional<Header> stored() {
        return work.get(Tables.HEADERS.key(name))
                .filter(header -> !header.retention().pruned());
    }
}
