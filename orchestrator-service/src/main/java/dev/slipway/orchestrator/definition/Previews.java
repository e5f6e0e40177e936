package dev.slipway.orchestrator.definition;

import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Vm;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.view.FieldChange;
import dev.slipway.schemas.view.Preview;
import dev.slipway.schemas.view.WorkloadChange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What going from one plan to another would do. */
public final class Previews {

    private static final int MAX_VALUE = 200;
    private static final Pattern URL_PATH = Pattern.compile("artifact\\.(url|flist|git|mirrors.*)");

    /** For all workloads together, so that a preview fits in a record. */
    private static final int MAX_FIELDS = 1500;

    private final Preview preview = Preview.newBuilder().build();
    private final Set<String> readdressed = new HashSet<>();
    private final Set<String> republished = new HashSet<>();
    private int fieldsLeft = MAX_FIELDS;

    private Previews() {}

    /** It leaves the volumes to the caller, since earlier plans may have left some too. */
    public static Preview between(Plan current, Plan target) {
        var previews = new Previews();
        Map<String, Workload> before = Plans.byName(current);
        for (Workload after : Plans.inDependencyOrder(target).values()) {
            Workload was = before.remove(after.getName());
            if (was == null) {
                previews.added(after);
            } else {
                previews.compare(was, after);
            }
        }
        previews.preview.getRemoved().addAll(before.keySet());
        return previews.preview;
    }

    private void added(Workload workload) {
        preview.getAdded().add(workload.getName());
        // An earlier version may have left disks under its name.
        List<String> notes = disposalNotes(workload);
        if (!notes.isEmpty()) {
            preview.getChanges().add(new WorkloadChange(workload.getName(), List.of(), false, notes));
        }
    }

    private void compare(Workload before, Workload written) {
        String name = written.getName();
        Workload after = Plans.pinnedLike(written, before);
        boolean unresolved = Plans.unpinnedSource(written).isPresent();
        boolean changed = !Pins.confirmed(before).equals(Pins.confirmed(after));
        (changed ? preview.getChanged() : unresolved ? preview.getUnresolved() : preview.getUnchanged()).add(name);

        List<String> notes = new ArrayList<>();
        boolean replaced = !Fields.fingerprint(before).equals(Fields.fingerprint(after));
        if (changed && unresolved) {
            notes.add("its artifact has no digest and is looked up; only new content counts as a change to it");
        }
        if (!replaced
                && !(Objects.equals(before.getNode(), after.getNode())
                        && before.getNodeLabels().equals(after.getNodeLabels()))) {
            notes.add("instances on nodes that no longer match are moved");
        }
        if (Plans.isVm(after) && Plans.isVm(before) && !Objects.equals(Plans.digest(before), Plans.digest(after))) {
            notes.add("another image replaces its disk; the present one is kept, for a rollback");
        }
        Set<String> noticed = Plans.isVm(after) ? republished : readdressed;
        List<String> causes = Plans.isJob(after)
                ? List.of()
                : after.getDependsOn().stream().filter(noticed::contains).toList();
        causes.forEach(dependency -> notes.add("restarts because the address of " + dependency + " changes"));

        boolean restarts = replaced || !causes.isEmpty();
        if (restarts && getsNewAddress(before, after)) {
            readdressed.add(name);
        }
        if (!Set.copyOf(Plans.publishedPorts(before)).equals(Set.copyOf(Plans.publishedPorts(after)))) {
            republished.add(name);
        }
        if (restarts) {
            notes.addAll(disposalNotes(after));
        }
        if (changed || !notes.isEmpty()) {
            preview.getChanges().add(new WorkloadChange(name, fields(before, after, notes), restarts, notes));
        }
    }

    private static List<String> disposalNotes(Workload starting) {
        Vm vm = starting.getVm();
        return vm != null && vm.getDisposable()
                ? List.of("its disks are disposable: all but this image's and the one before are deleted")
                : List.of();
    }

    /** A successor that has to wait for the old instance takes its ports. One that starts beside it cannot. */
    private static boolean getsNewAddress(Workload before, Workload after) {
        if (!before.getPorts().equals(after.getPorts())) {
            return true;
        }
        boolean stopsFirst =
                !Plans.publishedPorts(after).isEmpty() || !Collections.disjoint(Volumes.of(before), Volumes.of(after));
        return !after.getPorts().isEmpty() && !stopsFirst;
    }

    private List<FieldChange> fields(Workload before, Workload after, List<String> notes) {
        Map<String, String> was = Fields.of(before);
        Map<String, String> will = Fields.of(after);
        Set<String> paths = new TreeSet<>(was.keySet());
        paths.addAll(will.keySet());
        paths.removeIf(path -> Objects.equals(was.get(path), will.get(path)));
        List<FieldChange> changes = paths.stream()
                .limit(fieldsLeft)
                .map(path -> new FieldChange(
                        Wording.shorten(path, MAX_VALUE), shown(path, was.get(path)), shown(path, will.get(path))))
                .toList();
        fieldsLeft -= changes.size();
        if (changes.size() < paths.size()) {
            notes.add("and " + (paths.size() - changes.size()) + " more fields");
        }
        return changes;
    }

    private static @Nullable String shown(String path, @Nullable String value) {
        if (value == null) {
            return null;
        }
        boolean url = URL_PATH.matcher(path).matches();
        return Wording.shorten(url ? Locations.redact(value) : value, MAX_VALUE);
    }
}
