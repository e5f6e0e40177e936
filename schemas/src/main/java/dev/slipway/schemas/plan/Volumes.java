package dev.slipway.schemas.plan;

import java.util.SortedSet;
import java.util.TreeSet;

/** What an instance keeps on its node from one version to the next. */
public final class Volumes {

    /** A VM's disk counts as a volume. No plan can give one this name. */
    public static final String VM_DISK = "_disk";

    /** So does a Heat stack, which each version takes over. */
    public static final String STACK = "_stack";

    private Volumes() {}

    public static SortedSet<String> of(Workload workload) {
        SortedSet<String> names = new TreeSet<>(workload.getVolumes().keySet());
        if (workload.getType() == WorkloadType.VM) {
            names.add(VM_DISK);
        } else if (workload.getType() == WorkloadType.HEAT) {
            names.add(STACK);
        }
        return names;
    }

    /** The name under which a job knows what it mounts, as in its variable. */
    public static String nameOf(Mount mount) {
        return mount.getWorkload() + "-" + mount.getVolume();
    }
}
