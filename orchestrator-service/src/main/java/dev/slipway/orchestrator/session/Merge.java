package dev.slipway.orchestrator.session;

import dev.slipway.orchestrator.artifact.AnnouncedBuilds;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A session's draft on top of what is deployed now, a workload at a time.
 *
 * @param plan without the conflicting changes
 * @param dirty whether the draft has a change that is not deployed
 * @param conflicts workloads that the draft and the environment have each changed in a way of their own
 */
record Merge(Plan plan, boolean dirty, List<String> conflicts) {

    static Merge of(Blueprint base, Plan draft, Blueprint current) {
        Map<String, Workload> before = base.plan().byName();
        Map<String, Workload> mine = draft.byName();
        Map<String, Workload> theirs = current.plan().byName();
        Set<String> names = new LinkedHashSet<>(mine.keySet());
        names.addAll(theirs.keySet());

        List<Workload> merged = new ArrayList<>();
        List<String> conflicts = new ArrayList<>();
        boolean dirty = false;
        for (String name : names) {
            boolean iChanged = !saysTheSame(mine.get(name), before.get(name), base)
                    && !saysTheSame(mine.get(name), theirs.get(name), current);
            boolean theyChanged = !Objects.equals(theirs.get(name), before.get(name));
            dirty |= iChanged;
            if (iChanged && theyChanged) {
                conflicts.add(name);
            }
            Workload chosen = (theyChanged ? theirs : mine).get(name);
            if (chosen != null) {
                merged.add(chosen);
            }
        }
        return new Merge(Plan.of(merged).withText(draft.text()), dirty, conflicts);
    }

    /** Leaving out a digest, or naming the source that an announcement replaced, is not a change. */
    private static boolean saysTheSame(@Nullable Workload written, @Nullable Workload deployed, Blueprint in) {
        if (written == null || deployed == null) {
            return written == null && deployed == null;
        }
        return deployed.equals(
                AnnouncedBuilds.inherit(in, written).orElse(written).pinnedLike(deployed));
    }
}
