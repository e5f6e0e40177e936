package dev.slipway.orchestrator.plan;

import dev.slipway.orchestrator.plan.PlanDiff.FieldChange;
import dev.slipway.orchestrator.plan.PlanDiff.WorkloadChange;
import dev.slipway.schemas.plan.Locations;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What going from one plan to another would do. */
public final class PlanComparison {

    private static final int MAX_VALUE = 200;
    private static final int MAX_EXCERPT = 4000;
    private static final int LINES_AROUND = 2;
    private static final Pattern URL_PATH = Pattern.compile("artifact\\.(url|flist|git|mirrors.*)");

    /** For all workloads together, so that a preview fits in a record. */
    private static final int MAX_FIELDS = 1500;

    private final List<String> added = new ArrayList<>();
    private final List<String> changed = new ArrayList<>();
    private final List<String> unchanged = new ArrayList<>();
    private final List<String> unresolved = new ArrayList<>();
    private final List<WorkloadChange> changes = new ArrayList<>();
    private final Map<String, String> remarks;
    private final Set<String> readdressed = new HashSet<>();
    private final Set<String> republished = new HashSet<>();
    private int fieldsLeft = MAX_FIELDS;

    private PlanComparison(Map<String, String> remarks) {
        this.remarks = remarks;
    }

    /** @param remarks by workload, a note for those that are added */
    public static PlanDiff between(Plan current, Plan target, Map<String, String> remarks) {
        var comparison = new PlanComparison(remarks);
        Map<String, Workload> before = current.byName();
        for (Workload after : target.inDependencyOrder().values()) {
            Workload was = before.remove(after.name());
            if (was == null) {
                comparison.add(after);
            } else {
                comparison.compare(was, after);
            }
        }
        return new PlanDiff(
                comparison.added,
                comparison.changed,
                List.copyOf(before.keySet()),
                comparison.unchanged,
                comparison.unresolved,
                comparison.changes);
    }

    private void add(Workload workload) {
        added.add(workload.name());
        // An earlier version may have left disks under its name.
        List<String> notes = new ArrayList<>(disposalNotes(workload));
        Optional.ofNullable(remarks.get(workload.name())).ifPresent(notes::add);
        if (!notes.isEmpty()) {
            changes.add(new WorkloadChange(workload.name(), List.of(), false, notes));
        }
    }

    private void compare(Workload before, Workload written) {
        String name = written.name();
        Workload after = written.pinnedLike(before);
        boolean unpinned = written.unpinnedSource().isPresent();
        boolean differs = !before.confirmed().equals(after.confirmed());
        (differs ? changed : unpinned ? unresolved : unchanged).add(name);

        List<String> notes = new ArrayList<>();
        boolean replaced = !Fingerprint.of(before).equals(Fingerprint.of(after));
        if (differs && unpinned) {
            notes.add("its artifact has no digest and is looked up; only new content counts as a change to it");
        }
        if (!replaced
                && !(Objects.equals(before.node(), after.node())
                        && before.nodeLabels().equals(after.nodeLabels()))) {
            notes.add("instances on nodes that no longer match are moved");
        }
        if (after.isVm() && before.isVm() && !Objects.equals(before.digest(), after.digest())) {
            notes.add("another image replaces its disk; the present one is kept, for a rollback");
        }
        Set<String> noticed = after.isToldAddresses() ? readdressed : republished;
        List<String> causes = after.isJob()
                ? List.of()
                : after.dependsOn().stream().filter(noticed::contains).toList();
        causes.forEach(dependency -> notes.add("restarts because the address of " + dependency + " changes"));

        boolean restarts = replaced || !causes.isEmpty();
        if (!before.stablePorts().equals(after.stablePorts()) || (restarts && getsNewAddress(before, after))) {
            readdressed.add(name);
        }
        if (!Set.copyOf(before.fixedPorts()).equals(Set.copyOf(after.fixedPorts()))) {
            republished.add(name);
        }
        if (restarts) {
            notes.addAll(disposalNotes(after));
        }
        if (differs || !notes.isEmpty()) {
            changes.add(new WorkloadChange(name, fields(before, after, notes), restarts, notes));
        }
    }

    private static List<String> disposalNotes(Workload starting) {
        Vm vm = starting.vm();
        return vm != null && vm.disposable()
                ? List.of("its disks are disposable: all but this image's and the one before are deleted")
                : List.of();
    }

    /** A successor that has to wait for the old instance takes its ports. One that starts beside it cannot. */
    private static boolean getsNewAddress(Workload before, Workload after) {
        if (!directPorts(before).equals(directPorts(after))) {
            return true;
        }
        boolean stopsFirst =
                !after.publishedPorts().isEmpty() || !Collections.disjoint(before.volumeNames(), after.volumeNames());
        return !directPorts(after).isEmpty() && !stopsFirst;
    }

    /** Those at which dependents reach an instance itself. */
    private static Map<String, Port> directPorts(Workload workload) {
        Map<String, Port> ports = new HashMap<>(workload.ports());
        ports.keySet().removeAll(workload.stablePorts().keySet());
        ports.replaceAll((name, port) -> new Port(port.published(), port.target(), port.protocol(), null));
        return ports;
    }

    private List<FieldChange> fields(Workload before, Workload after, List<String> notes) {
        Map<String, String> was = Fields.of(before);
        Map<String, String> will = Fields.of(after);
        Set<String> paths = new TreeSet<>(was.keySet());
        paths.addAll(will.keySet());
        paths.removeIf(path -> Objects.equals(was.get(path), will.get(path)));
        List<FieldChange> listed = new ArrayList<>();
        for (String path : paths) {
            if (fieldsLeft > 0) {
                listed.add(change(path, was.get(path), will.get(path)));
            }
        }
        if (listed.size() < paths.size()) {
            notes.add("and " + (paths.size() - listed.size()) + " more fields");
        }
        return listed;
    }

    /** Of a file it shows the part that differs, which may be far from the start. That counts as several fields. */
    private FieldChange change(String path, @Nullable String before, @Nullable String after) {
        String name = Wording.shorten(path, MAX_VALUE);
        if (before == null || after == null || !(before + after).contains("\n")) {
            fieldsLeft--;
            return new FieldChange(name, shown(path, before), shown(path, after));
        }
        fieldsLeft -= MAX_EXCERPT / MAX_VALUE;
        List<String> was = List.of(before.split("\n", -1));
        List<String> will = List.of(after.split("\n", -1));
        int shorter = Math.min(was.size(), will.size());
        int head = 0;
        int tail = 0;
        while (head < shorter && was.get(head).equals(will.get(head))) {
            head++;
        }
        while (head + tail < shorter && was.get(was.size() - 1 - tail).equals(will.get(will.size() - 1 - tail))) {
            tail++;
        }
        return new FieldChange(name, excerpt(was, head, tail), excerpt(will, head, tail));
    }

    private static String excerpt(List<String> lines, int sameAtStart, int sameAtEnd) {
        int from = Math.max(0, sameAtStart - LINES_AROUND);
        int to = Math.min(lines.size(), lines.size() - sameAtEnd + LINES_AROUND);
        return Wording.shorten(
                (from > 0 ? "…\n" : "") + String.join("\n", lines.subList(from, to)) + (to < lines.size() ? "\n…" : ""),
                MAX_EXCERPT);
    }

    private static @Nullable String shown(String path, @Nullable String value) {
        if (value == null) {
            return null;
        }
        boolean url = URL_PATH.matcher(path).matches();
        return Wording.shorten(url ? Locations.redact(value) : value, MAX_VALUE);
    }
}
