package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Table;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.PageBuilder;
import dev.slipway.gateway.http.Paging;
import dev.slipway.model.Suggestions;
import dev.slipway.schemas.plan.Interest;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.OpenSession;
import dev.slipway.schemas.status.VersionRef;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.SessionView;
import dev.slipway.schemas.view.Verdict;
import dev.slipway.schemas.view.VersionView;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reads environments, with their versions and sessions, from the copy. */
@Component
public final class Environments {

    private final ViewCopy copy;
    private final Store store;

    Environments(ViewCopy copy) {
        this.copy = copy;
        this.store = copy.store();
    }

    /** Also finds one that is known only from a request that the orchestrator has not reached. */
    public Optional<EnvironmentView> find(String name) {
        // Read in this order, an environment cannot slip from one table to the other unseen.
        boolean requested = !pending(name).isEmpty();
        return store.get(Tables.ENVIRONMENTS, name)
                .or(() -> requested ? Optional.of(Accepted.environment(name)) : Optional.empty());
    }

    public EnvironmentView get(String name) {
        return find(name).orElseThrow(() -> ApiException.notFound("There is no environment named " + name + "."));
    }

    public void requireKnown(String name) {
        get(name);
    }

    public Page<EnvironmentView> page(Predicate<String> visible, Paging paging) {
        var page = new PageBuilder<EnvironmentView>(paging);
        for (String name : names(visible, paging.after(), paging.limit() + 1)) {
            Optional<EnvironmentView> found = find(name);
            if (found.isPresent() && !page.offer(name, AvroBytes.encode(found.get()).length, found::get)) {
                break;
            }
        }
        return page.build();
    }

    /** In alphabetical order. */
    public List<String> names(Predicate<String> visible) {
        return names(visible, "", Integer.MAX_VALUE);
    }

    private List<String> names(Predicate<String> visible, String after, int limit) {
        var names = new TreeSet<String>();
        for (String key : store.all(Tables.PENDING, Store.Row::key)) {
            String name = key.substring(0, key.indexOf('/'));
            if (name.compareTo(after) > 0 && visible.test(name)) {
                names.add(name);
            }
        }
        List<String> stored = new ArrayList<>();
        store.scan(Tables.ENVIRONMENTS, after, row -> {
            if (visible.test(row.key())) {
                stored.add(row.key());
            }
            return stored.size() < limit;
        });
        names.addAll(stored);
        return names.stream().limit(limit).toList();
    }

    /** The requests for deployments that the orchestrator has not reached, oldest first, with their plans cut down. */
    public List<Request> pending(String name) {
        return store.all(Tables.PENDING.under(name), Store.Row::value);
    }

    /** How many deployments wait in front of one that the orchestrator has not reached, or of a new one if it is null. */
    public int queuedAheadOf(String name, @Nullable String id) {
        long unreached = pending(name).stream()
                .takeWhile(request -> !request.getId().equals(id))
                .count();
        return (int) unreached
                + store.get(Tables.ENVIRONMENTS, name)
                        .map(EnvironmentView::getQueued)
                        .orElse(0);
    }

    /** Includes those that will follow it once the orchestrator reaches their requests. */
    public List<String> following(String artifact) {
        var names = new TreeSet<String>();
        for (Request request : store.all(Tables.PENDING, Store.Row::value)) {
            if (followedBy(request).anyMatch(artifact::equals)) {
                names.add(request.getEnvironment());
            }
        }
        names.addAll(store.all(Tables.FOLLOWERS.under(artifact), Store.Row::key));
        return List.copyOf(names);
    }

    /** The names that these environments follow, or will once the orchestrator reaches their requests. */
    public Set<String> followedArtifacts(Predicate<String> visible) {
        var artifacts = new TreeSet<String>();
        store.all(Tables.PENDING, Store.Row::value).stream()
                .filter(request -> visible.test(request.getEnvironment()))
                .flatMap(this::followedBy)
                .forEach(artifacts::add);
        for (String key : store.all(Tables.FOLLOWERS, Store.Row::key)) {
            int slash = key.lastIndexOf('/');
            if (visible.test(key.substring(slash + 1))) {
                artifacts.add(key.substring(0, slash));
            }
        }
        return artifacts;
    }

    private Stream<String> followedBy(Request request) {
        return planOf(request).stream()
                .flatMap(plan -> plan.getWorkloads().stream())
                .flatMap(workload -> Stream.ofNullable(workload.getArtifact()))
                .flatMap(artifact -> Stream.ofNullable(artifact.getFollow()));
    }

    /** Of the version in force, and of all plans that are still to be deployed. */
    public List<Interest> interests(String name, String artifact) {
        Stream<Interest> requested = pending(name).stream()
                .flatMap(request -> planOf(request).stream())
                .flatMap(plan -> Sources.interests(plan).stream());
        EnvironmentView view = get(name);
        Stream<Interest> known = view.getInterests().stream().map(interest -> complete(interest, view));
        return Stream.concat(requested, known)
                .filter(interest -> interest.getArtifact().equals(artifact))
                .toList();
    }

    /** A view that 0.1.0 wrote does not say what the author wrote, so the version in force stands in for that. */
    private Interest complete(Interest interest, EnvironmentView view) {
        if (interest.getWritten() != null) {
            return interest;
        }
        String written = version(view.getStatus().getName(), view.getStatus().getVersion()).stream()
                .flatMap(version -> Sources.interests(version.getPlan()).stream())
                .filter(deployed -> deployed.getArtifact().equals(interest.getArtifact())
                        && deployed.getPlace().equals(interest.getPlace()))
                .findFirst()
                .map(Interest::getWritten)
                .orElse("");
        return Interest.newBuilder(interest).setWritten(written).build();
    }

    /** Whether a version is in force and no deployment is on its way to change it. */
    public boolean isAtRest(String name) {
        // Read in this order, a deployment cannot slip from one table to the other unseen.
        boolean requested = !pending(name).isEmpty();
        EnvironmentView view = get(name);
        EnvironmentState status = view.getStatus().getStatus();
        return !requested
                && view.getDeployed()
                && view.getQueued() == 0
                && status != EnvironmentState.DEPLOYING
                && status != EnvironmentState.DELETING;
    }

    /** A promotion's plan says nothing of what its target follows. */
    public Optional<Plan> planOf(Request request) {
        if (request.getKind() == RequestKind.PROMOTE) {
            return Optional.empty();
        }
        String session = request.getSessionId();
        return session == null
                ? Optional.ofNullable(request.getPlan())
                : store.get(Tables.SESSIONS.under(request.getEnvironment()), session)
                        .map(SessionView::getPlan);
    }

    /** The workloads of the version in force. */
    public List<Workload> deployed(String name) {
        EnvironmentView view = get(name);
        return version(name, view.getStatus().getVersion())
                .filter(version -> view.getDeployed())
                .map(version -> version.getPlan().getWorkloads())
                .orElse(List.of());
    }

    public Workload deployed(String name, String workload) {
        List<Workload> all = deployed(name);
        return all.stream()
                .filter(each -> each.getName().equals(workload))
                .findFirst()
                .orElseThrow(() -> ApiException.notFound("No workload named " + workload + " is deployed in " + name
                        + "."
                        + Suggestions.nearest(
                                        workload,
                                        all.stream().map(Workload::getName).toList())
                                .map(nearest -> " Did you mean " + nearest + "?")
                                .orElse("")));
    }

    public Optional<VersionView> version(String name, long version) {
        return store.get(Tables.VERSIONS.under(name), Table.descending(version));
    }

    /** The versions of other environments that this one was promoted to, as far as they are kept. */
    public List<VersionRef> promotionsOf(String name, long version) {
        return store.all(Tables.promotionsOf(name, version), Store.Row::value);
    }

    /** Another environment with a claim that rules this one out. Two that have raced each keep theirs. */
    public Optional<String> rivalFor(String claim, List<String> rivals, String name) {
        return ownersOf(claim).contains(name)
                ? Optional.empty()
                : rivals.stream()
                        .flatMap(rival -> ownersOf(rival).stream())
                        .filter(owner -> !owner.equals(name))
                        .findFirst();
    }

    private List<String> ownersOf(String claim) {
        return store.all(Tables.CLAIMS.under(claim), Store.Row::key);
    }

    /** Whether a rollback made any later version that is still kept. */
    public boolean wasRolledBackAfter(String name, long version) {
        var found = new AtomicBoolean();
        store.scan(Tables.VERSIONS.under(name), "", row -> {
            VersionView kept = row.value();
            boolean later = kept.getVersion() > version;
            found.set(later && kept.getKind() == DeploymentKind.ROLLBACK);
            return later && !found.get();
        });
        return found.get();
    }

    /** Newest first. */
    public Page<VersionView> versions(String name, Paging paging) {
        return copy.page(Tables.VERSIONS.under(name), paging, key -> true);
    }

    public SessionView session(String name, String id) {
        return store.get(Tables.SESSIONS.under(name), id)
                .orElseThrow(() -> ApiException.notFound("The environment " + name + " has no session " + id + "."));
    }

    public Page<SessionView> openSessions(String name, Paging paging) {
        Set<String> open = get(name).getStatus().getOpenSessions().stream()
                .map(OpenSession::getId)
                .collect(Collectors.toSet());
        return copy.page(Tables.SESSIONS.under(name), paging, open::contains);
    }

    public Optional<Verdict> verdict(String requestId) {
        return store.get(Tables.VERDICTS, requestId);
    }
}
