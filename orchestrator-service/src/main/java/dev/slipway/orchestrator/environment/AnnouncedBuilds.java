package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.store.Blueprint;
import dev.slipway.schemas.view.RefusalKind;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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
        List<Workload> followers = workloads.values().stream()
                .filter(workload -> Plans.follow(workload).equals(Optional.of(announcement.getName())))
                .toList();
        if (followers.isEmpty()) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Expected a workload that follows " + announcement.getName() + ", and the plan no longer has one.");
        }
        for (Workload follower : followers) {
            if ((announcement.getSource().getKind() == SourceKind.IMAGE)
                    != (follower.getType() == WorkloadType.CONTAINER)) {
                throw new Refused(
                        RefusalKind.CONFLICT,
                        "A container takes an image and nothing else does, so what was announced does not fit "
                                + follower.getName() + ".",
                        List.of(follower.getName()));
            }
            Source replaced = Plans.source(follower).orElseThrow();
            declared.putIfAbsent(follower.getName(), replaced);
            if (wouldLeakAuth(
                    follower, declared.getOrDefault(follower.getName(), replaced), announcement.getSource())) {
                throw new Refused(
                        RefusalKind.CONFLICT,
                        follower.getName()
                                + " has 'auth', which goes only to the hosts that its plan names, and the announced build is on another.",
                        List.of(follower.getName()));
            }
            workloads.put(
                    follower.getName(),
                    Plans.withSource(follower, keepingChosenName(announcement.getSource(), replaced)));
        }
        return new Blueprint(Plans.of(workloads.values()), declared);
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
        if (source.getKind() == SourceKind.BLOB) {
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
