package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.plan.Definition;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** How a workload's traffic is shared among its instances. They all get alike, unless a canary has a share of its own. */
public final class Weights {
    public static final Weights EVEN = new Weights(Map.of());

    private record Split(Definition canary, @Nullable Integer percent) {}

    private final Map<String, Split> splits;

    private Weights(Map<String, Split> splits) {
        this.splits = splits;
    }

    public static Weights of(InstanceDiff diff) {
        Map<String, Split> splits = new HashMap<>();
        diff.restraint()
                .trials()
                .forEach((name, trial) -> splits.put(
                        name, new Split(diff.group(name).orElseThrow().definition(), trial.traffic())));
        return new Weights(splits);
    }

    public boolean isOnTrial(String workload) {
        return splits.containsKey(workload);
    }

    public boolean isOnTrial(Instance instance) {
        Split split = splits.get(instance.workload());
        return split != null && instance.isOf(split.canary);
    }

    /** Whether it is a preview, which gets no traffic even if nothing else can take it. */
    public boolean isHidden(Instance instance) {
        return isOnTrial(instance) && Objects.equals(percentOf(instance), 0);
    }

    /** The weight of each of one workload's instances, if these are the ones that share its traffic. */
    public ToIntFunction<Instance> among(List<Instance> sharing) {
        int canaries = (int) sharing.stream().filter(this::isOnTrial).count();
        int others = sharing.size() - canaries;
        return instance -> {
            Integer percent = percentOf(instance);
            if (isHidden(instance)) {
                return 0;
            } else if (percent == null || canaries == 0 || others == 0) {
                return 1;
            }
            int canary = percent * others;
            int other = (100 - percent) * canaries;
            return (isOnTrial(instance) ? canary : other)
                    / BigInteger.valueOf(canary).gcd(BigInteger.valueOf(other)).intValue();
        };
    }

    private @Nullable Integer percentOf(Instance instance) {
        return Optional.ofNullable(splits.get(instance.workload()))
                .map(Split::percent)
                .orElse(null);
    }
}
