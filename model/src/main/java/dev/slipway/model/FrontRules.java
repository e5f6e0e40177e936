package dev.slipway.model;

import dev.slipway.schemas.plan.Workload;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** A stable port or a host name leads to one port of one workload. */
final class FrontRules {
    private FrontRules() {}

    static void check(Collection<Workload> workloads, Findings findings) {
        Map<String, String> owners = new HashMap<>();

        Claim.publishedBy(workloads).forEach(claim -> owners.putIfAbsent(claim.value(), claim.path()));
        Claim.allOf(workloads).forEach(claim -> {
            String first = owners.putIfAbsent(claim.value(), claim.path());
            if (first != null) {
                findings.add(claim.path(), claim.describe() + " is also taken by " + first);
            }
        });
    }
}
