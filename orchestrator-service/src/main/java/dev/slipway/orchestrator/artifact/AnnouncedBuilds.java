package dev.slipway.orchestrator.artifact;

import dev.slipway.orchestrator.environment.Announcement;
import dev.slipway.orchestrator.plan.Artifact;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Git;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Source;
import dev.slipway.orchestrator.plan.SourceKind;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.plan.WorkloadType;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.Sources;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts an announced build into a plan, and keeps it there while later plans go on naming the source that it replaced. */
public final class AnnouncedBuilds {

    /** A URL up to its path, or an image's registry. A short image name has none. */
    private static final Pattern HOST = Pattern.compile("\\w+://[^/]*|(localhost|[^/]*[.:][^/]*)(?=/)");

    private AnnouncedBuilds() {}

    public static Blueprint patch(Blueprint base, Announcement announcement) throws Refused {
        Map<String, Workload> workloads = base.plan().byName();
        Map<String, Source> declared = new HashMap<>(base.declared());
        Source announced = announcement.source();
        List<Workload> followers = workloads.values().stream()
                .filter(workload -> workload.follow().equals(Optional.of(announcement.name())))
                .filter(workload -> !isPush(announced)
                        || isOnRef(
                                workload,
                                Objects.requireNonNull(announced.git()).ref()))
                .toList();
        if (followers.isEmpty()) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Expected a workload that follows " + announcement.name() + ", and the plan no longer has one.");
        }
        for (Workload follower : followers) {
            Source replaced = follower.source().orElseThrow();
            Source written = declared.computeIfAbsent(follower.name(), name -> replaced);
            if (isPush(announced)) {
                // The ref is looked up anew, so the order in which pushes are announced does not matter.
                workloads.put(follower.name(), follower.pinned(null, null));
            } else {
                check(follower, written, announced);
                workloads.put(
                        follower.name(),
                        follower.withSource(keepingChosenName(announced, replaced)
                                .withBuild(announced.kind() == SourceKind.GIT ? written.build() : null)));
            }
        }
        return new Blueprint(Plan.of(workloads.values()), declared);
    }

    /** Whether carrying out the later one leaves nothing for the earlier one to do. */
    public static boolean supersedes(Announcement later, Announcement earlier) {
        Source source = later.source();
        return later.name().equals(earlier.name())
                && (!isPush(source) || source.place().equals(earlier.source().place()));
    }

    private static boolean isPush(Source announced) {
        return announced.kind() == SourceKind.GIT && announced.location().isEmpty();
    }

    private static List<String> buildOf(Source source) {
        return source.git() == null ? List.of() : source.git().build();
    }

    private static List<Object> withoutLogin(Source source) {
        return List.of(
                Locations.redact(source.location()),
                buildOf(source),
                Optional.ofNullable(source.git()).map(Git::output));
    }

    private static boolean isOnRef(Workload workload, String fullRef) {
        return workload.source()
                .map(Source::git)
                .filter(git -> Sources.fullRefs(git.ref()).contains(fullRef))
                .isPresent();
    }

    private static void check(Workload follower, Source written, Source announced) throws Refused {
        boolean commit = announced.kind() == SourceKind.GIT;
        if (!announced.kind().suits(follower.type())
                || (commit && follower.type() == WorkloadType.CONTAINER && written.kind() != SourceKind.GIT)) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "%s is of the type %s, and the %s that was announced does not fit it."
                            .formatted(
                                    follower.name(), Wording.lower(follower.type()), Wording.lower(announced.kind())),
                    List.of(follower.name()));
        }
        // Whoever announces for a process chooses what runs on the node anyway. For a VM or a stack, they must not.
        if (follower.type() != WorkloadType.PROCESS
                && !buildOf(announced).isEmpty()
                && !buildOf(announced).equals(buildOf(written))) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Only the plan of " + follower.name()
                            + " may say which command builds it, and the announcement names another.",
                    List.of(follower.name()));
        }
        if (commit && written.build() != null && !withoutLogin(written).equals(withoutLogin(announced))) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "The plan of " + follower.name()
                            + " says how it is built, and the announcement names another repository, command or output.",
                    List.of(follower.name()));
        }
        if (wouldLeakAuth(follower, written, announced)) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    follower.name()
                            + " has 'auth', which goes only to the hosts that its plan names, and the announced build is on another.",
                    List.of(follower.name()));
        }
    }

    /** The workload with the announced build that the blueprint has for it, if it still names the source behind that. */
    public static Optional<Workload> inherit(Blueprint from, Workload written) {
        Source declared = from.declared().get(written.name());
        Workload deployed = declared == null ? null : from.plan().byName().get(written.name());
        if (declared == null || deployed == null || !written.follow().equals(deployed.follow())) {
            return Optional.empty();
        }
        Source announced = deployed.source().orElseThrow();
        return written.source()
                .filter(source -> source.names(declared) && !wouldLeakAuth(written, source, announced))
                .map(source -> written.withSource(announced));
    }

    /** Whoever may announce may not read plans, and must not be sent a plan's credentials by naming a host. */
    static boolean wouldLeakAuth(Workload workload, Source written, Source announced) {
        Artifact artifact = workload.artifact();
        return artifact != null && artifact.auth() != null && !hosts(written).containsAll(hosts(announced));
    }

    private static Set<String> hosts(Source source) {
        if (source.kind() == SourceKind.BLOB || source.kind() == SourceKind.GLANCE) {
            return Set.of();
        }
        return Stream.concat(Stream.of(source.location()), source.mirrors().stream())
                .map(location -> HOST.matcher(Locations.redact(location)))
                .map(host -> host.lookingAt() ? host.group().toLowerCase(Locale.ROOT) : "")
                .collect(Collectors.toSet());
    }

    /** A file name that did not come from the URL is one that the command relies on. */
    private static Source keepingChosenName(Source announced, Source replaced) {
        boolean chosen = !Locations.redact(replaced.location()).endsWith("/" + replaced.fileName());
        return chosen ? announced.withFileName(replaced.fileName()) : announced;
    }
}
