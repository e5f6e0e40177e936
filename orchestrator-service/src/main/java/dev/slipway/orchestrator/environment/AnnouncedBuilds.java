package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.definition.Fields;
import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.store.Blueprint;
import dev.slipway.schemas.view.RefusalKind;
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
final class AnnouncedBuilds {

    /** A URL up to its path, or an image's registry. A short image name has none. */
    private static final Pattern HOST = Pattern.compile("\\w+://[^/]*|(localhost|[^/]*[.:][^/]*)(?=/)");

    private AnnouncedBuilds() {}

    static Blueprint patch(Blueprint base, Announcement announcement) throws Refused {
        Map<String, Workload> workloads = Plans.byName(base.getPlan());
        Map<String, Source> declared = new HashMap<>(base.getDeclared());
        Source announced = announcement.getSource();
        List<Workload> followers = workloads.values().stream()
                .filter(workload -> Plans.follow(workload).equals(Optional.of(announcement.getName())))
                .filter(workload -> !isPush(announced)
                        || isOnRef(
                                workload,
                                Objects.requireNonNull(announced.getGit()).getRef()))
                .toList();
        if (followers.isEmpty()) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Expected a workload that follows " + announcement.getName() + ", and the plan no longer has one.");
        }
        for (Workload follower : followers) {
            Source replaced = Plans.source(follower).orElseThrow();
            Source written = declared.computeIfAbsent(follower.getName(), name -> replaced);
            if (isPush(announced)) {
                // The ref is looked up anew, so the order in which pushes are announced does not matter.
                workloads.put(follower.getName(), Plans.pinned(follower, null, null));
            } else {
                check(follower, written, announced);
                workloads.put(follower.getName(), Plans.withSource(follower, keepingChosenName(announced, replaced)));
            }
        }
        return new Blueprint(Plans.of(workloads.values()), declared);
    }

    /** Whether carrying out the later one leaves nothing for the earlier one to do. */
    static boolean supersedes(Announcement later, Announcement earlier) {
        Source source = later.getSource();
        return later.getName().equals(earlier.getName())
                && (!isPush(source) || Plans.place(source).equals(Plans.place(earlier.getSource())));
    }

    private static boolean isPush(Source announced) {
        return announced.getKind() == SourceKind.GIT && announced.getLocation().isEmpty();
    }

    private static List<String> buildOf(Source source) {
        return source.getGit() == null ? List.of() : source.getGit().getBuild();
    }

    private static boolean isOnRef(Workload workload, String fullRef) {
        return Plans.source(workload)
                .map(Source::getGit)
                .filter(git -> Sources.fullRefs(git.getRef()).contains(fullRef))
                .isPresent();
    }

    private static void check(Workload follower, Source written, Source announced) throws Refused {
        if (!Sources.suits(announced.getKind(), follower.getType())) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "%s is of the type %s, and the %s that was announced does not fit it."
                            .formatted(
                                    follower.getName(),
                                    Fields.lower(follower.getType()),
                                    Fields.lower(announced.getKind())),
                    List.of(follower.getName()));
        }
        // Whoever announces for a process chooses what runs on the node anyway. For a VM or a stack, they must not.
        if (follower.getType() != WorkloadType.PROCESS
                && !buildOf(announced).isEmpty()
                && !buildOf(announced).equals(buildOf(written))) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Only the plan of " + follower.getName()
                            + " may say which command builds it, and the announcement names another.",
                    List.of(follower.getName()));
        }
        if (wouldLeakAuth(follower, written, announced)) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    follower.getName()
                            + " has 'auth', which goes only to the hosts that its plan names, and the announced build is on another.",
                    List.of(follower.getName()));
        }
    }

    /** The workload with the announced build that the blueprint has for it, if it still names the source behind that. */
    static Optional<Workload> inherit(Blueprint from, Workload written) {
        Source declared = from.getDeclared().get(written.getName());
        Workload deployed =
                declared == null ? null : Plans.byName(from.getPlan()).get(written.getName());
        if (declared == null || deployed == null || !Plans.follow(written).equals(Plans.follow(deployed))) {
            return Optional.empty();
        }
        Source announced = Plans.source(deployed).orElseThrow();
        return Plans.source(written)
                .filter(source -> Plans.names(source, declared) && !wouldLeakAuth(written, source, announced))
                .map(source -> Plans.withSource(written, announced));
    }

    /** Whoever may announce may not read plans, and must not be sent a plan's credentials by naming a host. */
    private static boolean wouldLeakAuth(Workload workload, Source written, Source announced) {
        Artifact artifact = workload.getArtifact();
        return artifact != null && artifact.getAuth() != null && !hosts(written).containsAll(hosts(announced));
    }

    private static Set<String> hosts(Source source) {
        if (source.getKind() == SourceKind.BLOB || source.getKind() == SourceKind.GLANCE) {
            return Set.of();
        }
        return Stream.concat(Stream.of(source.getLocation()), source.getMirrors().stream())
                .map(location -> HOST.matcher(Locations.redact(location)))
                .map(host -> host.lookingAt() ? host.group().toLowerCase(Locale.ROOT) : "")
                .collect(Collectors.toSet());
    }

    /** A file name that did not come from the URL is one that the command relies on. */
    private static Source keepingChosenName(Source announced, Source replaced) {
        boolean chosen = !Locations.redact(replaced.getLocation()).endsWith("/" + replaced.getFileName());
        return chosen
                ? Source.newBuilder(announced)
                        .setFileName(replaced.getFileName())
                        .build()
                : announced;
    }
}
