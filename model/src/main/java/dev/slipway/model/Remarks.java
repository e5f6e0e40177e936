package dev.slipway.model;

import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.plan.Workload;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What is allowed in a plan and seldom meant. A dry run says it. */
public final class Remarks {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(\\w{1,100}|\\h*(secret|var)\\h*:[^}]{0,130})}");
    private static final int MOST = 20;

    private Remarks() {}

    /** Each {@code ${NAME}} in {@code env} that nothing will fill in. */
    public static List<String> on(Plan plan) {
        Map<String, Workload> workloads =
                plan.getWorkloads().stream().collect(Collectors.toMap(Workload::getName, workload -> workload));
        return plan.getWorkloads().stream()
                .flatMap(workload -> {
                    Set<String> given = VariableRules.givenTo(
                            workload,
                            workload.getDependsOn().stream()
                                    .map(workloads::get)
                                    .filter(Objects::nonNull)
                                    .toList());
                    return new TreeMap<>(workload.getEnv())
                            .entrySet().stream()
                                    .flatMap(variable -> REFERENCE
                                            .matcher(variable.getValue())
                                            .results()
                                            .filter(reference -> !given.contains(reference.group(1))
                                                    && !SecretNames.REFERENCE
                                                            .matcher(reference.group())
                                                            .matches()
                                                    && !PlanVariables.areIn(reference.group()))
                                            .map(reference ->
                                                    "%s gets %s in %s as that very text, since nothing fills it in. Write ${var:NAME} for a value from --var, and ${secret:NAME} for a secret."
                                                            .formatted(
                                                                    workload.getName(),
                                                                    reference.group(),
                                                                    Excerpts.of(variable.getKey()))));
                })
                .distinct()
                .limit(MOST)
                .toList();
    }
}
