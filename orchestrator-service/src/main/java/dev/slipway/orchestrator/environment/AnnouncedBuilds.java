package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.definition.Plans;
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
import java.util.Map;
import java.util.Optional;

/** Puts an announced build into a plan, and keeps it there while later plans go on naming the source that it replaced. */
final class AnnouncedBuilds {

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
        return Plans.source(written)
                .filter(source -> Plans.names(source, declared))
                .map(source -> Plans.withSource(written, Plans.source(deployed).orElseThrow()));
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
