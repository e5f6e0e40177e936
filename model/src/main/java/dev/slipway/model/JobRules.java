package dev.slipway.model;

import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Mount;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import java.util.Map;
import java.util.Optional;

/** The rules for schedules, mounts and renames that reach across workloads. */
final class JobRules {
    private JobRules() {}

    static void check(Workload workload, Map<String, Workload> plan, Findings findings) {
        String path = PlanRules.pathOf(workload);
        for (Mount mount : workload.getJob().getMounts()) {
            Optional.ofNullable(plan.get(mount.getWorkload()))
                    .flatMap(owner -> obstacleTo(mount, owner))
                    .ifPresent(obstacle -> findings.add(path + ".mounts", obstacle));
        }
        workload.getDependsOn().stream()
                .filter(name -> plan.containsKey(name) && isScheduled(plan.get(name)) && !mounts(workload, name))
                .forEach(name -> findings.add(
                        path + ".dependsOn", "'" + name + "' runs on its schedule, so nothing can wait for it"));
        String former = workload.getRenamedFrom();
        if (former != null
                && plan.values().stream()
                        .anyMatch(other -> !other.getName().equals(workload.getName())
                                && (former.equals(other.getName()) || former.equals(other.getRenamedFrom())))) {
            findings.add(path + ".renamedFrom", "another workload of the plan has the volumes of '" + former + "'");
        }
    }

    static boolean mounts(Workload job, String owner) {
        return job.getJob().getMounts().stream()
                .anyMatch(mount -> mount.getWorkload().equals(owner));
    }

    private static Optional<String> obstacleTo(Mount mount, Workload owner) {
        String name = "'" + owner.getName() + "'";
        if (owner.getType() == WorkloadType.VM) {
            return Optional.of(name + " is a VM, whose disks cannot be mounted");
        } else if (!owner.getVolumes().containsKey(mount.getVolume())) {
            return Optional.of(name + " has no volume named '" + mount.getVolume() + "'"
                    + Suggestions.hint(mount.getVolume(), owner.getVolumes().keySet()));
        } else if (owner.getEveryNode()) {
            return Optional.of(name + " has 'replicas: all', so its replicas have no fixed numbers");
        } else if (isScheduled(owner)) {
            return Optional.of(name + " runs on its schedule, so its volumes have no node until then");
        }
        return mount.getReplica() < owner.getReplicas()
                ? Optional.empty()
                : Optional.of(name + " has no replica " + mount.getReplica() + "; they are numbered from 0");
    }

    private static boolean isScheduled(Workload workload) {
        return workload.getLifecycle() == Lifecycle.JOB && workload.getJob().getSchedule() != null;
    }
}
