package dev.slipway.orchestrator.placement;

import dev.slipway.orchestrator.fleet.NodeStatus;
import dev.slipway.orchestrator.plan.Resources;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What one environment has put on each node beyond what the node's heartbeat shows. */
public final class Load {

    private static final Use NONE = new Use();

    private final Map<String, Use> uses = new HashMap<>();

    /** Counts an instance that is meant to stay on this node. */
    public void add(String node, String workload, Collection<Integer> publishedPorts) {
        Use use = on(node);
        use.replicas.merge(workload, 1, Integer::sum);
        use.instances++;
        use.ports.addAll(publishedPorts);
    }

    /** Counts resources that the node does not know of yet. */
    public void reserve(String node, Resources resources) {
        Use use = on(node);
        use.cpuMillis += resources.cpuMillis();
        use.memoryBytes += resources.memoryBytes();
    }

    public int replicas(String node, String workload) {
        return of(node).replicas.getOrDefault(workload, 0);
    }

    int instances(String node) {
        return of(node).instances;
    }

    boolean holdsAny(String node, Collection<Integer> ports) {
        return !Collections.disjoint(of(node).ports, ports);
    }

    boolean hasRoom(NodeStatus node, Resources wanted) {
        Use use = of(node.id());
        long cpu = Math.round(1000 * (node.capacity().cpu() - node.allocated().cpu())) - use.cpuMillis;
        long memory = node.capacity().memory() - node.allocated().memory() - use.memoryBytes;
        return wanted.cpuMillis() <= Math.max(0, cpu) && wanted.memoryBytes() <= Math.max(0, memory);
    }

    /** Only to look at. */
    private Use of(String node) {
        return uses.getOrDefault(node, NONE);
    }

    private Use on(String node) {
        return uses.computeIfAbsent(node, absent -> new Use());
    }

    private static final class Use {
        final Map<String, Integer> replicas = new HashMap<>();
        final Set<Integer> ports = new HashSet<>();
        int instances;
        long cpuMillis;
        long memoryBytes;
    }
}
