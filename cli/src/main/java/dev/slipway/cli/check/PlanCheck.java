package dev.slipway.cli.check;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.document.Document;
import dev.slipway.model.Fault;
import dev.slipway.model.Names;
import dev.slipway.model.PlanLimits;
import dev.slipway.model.PlanParser;
import dev.slipway.model.PlanTooLargeException;
import dev.slipway.model.PlanVariables;
import dev.slipway.model.Remarks;
import dev.slipway.model.Tailoring;
import dev.slipway.model.UnreadablePlanException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the faults that a gateway would find without looking at its nodes, its blobs or other environments. */
public final class PlanCheck {

    /** The whole plan is read again for each. */
    private static final int MOST_ENVIRONMENTS = 200;

    /** The digest of every {@code path}, since none is read. */
    private static final String STAND_IN = "5eed".repeat(16);

    private final PlanParser parser = new PlanParser(PlanLimits.DEFAULT);
    private final Map<String, String> variables;

    public PlanCheck(Map<String, String> variables) {
        for (String name : variables.keySet()) {
            if (!PlanVariables.NAME.matcher(name).matches()) {
                throw new CommandFailedException(
                        "expected letters, digits and _ in a variable's name, and found '" + name + "'");
            }
        }
        this.variables = variables;
    }

    /** @param only null for the plan's own environment and each that has overrides */
    public Verdict of(Document plan, @Nullable String only) {
        List<String> environments = only != null ? List.of(only) : environmentsOf(plan);
        if (environments.size() > MOST_ENVIRONMENTS) {
            return Verdict.unreadable(
                    plan.name(), "it is for over " + MOST_ENVIRONMENTS + " environments; check one at a time with -e");
        }
        Map<Fault, Set<String>> faults = new LinkedHashMap<>();
        List<Findings> all = new ArrayList<>();
        for (String environment : environments) {
            Findings findings = check(plan, environment);
            findings.faults()
                    .forEach(fault -> faults.computeIfAbsent(fault, unused -> new LinkedHashSet<>())
                            .add(environment));
            all.add(findings);
        }
        return new Verdict(
                plan.name(),
                environments,
                faults.entrySet().stream()
                        .sorted(Comparator.comparingInt(fault ->
                                Objects.requireNonNullElse(fault.getKey().line(), 0)))
                        .map(fault -> toJson(fault.getKey(), fault.getValue(), environments.size()))
                        .toList(),
                warningsOf(all));
    }

    /** A plan that names no environment can still be deployed with -e. */
    private static List<String> environmentsOf(Document plan) {
        String own = plan.environment().filter(Names::isDnsLabel).orElse("unnamed");
        return Stream.concat(Stream.of(own), plan.overridden().stream().filter(Names::isDnsLabel))
                .distinct()
                .toList();
    }

    private Findings check(Document plan, String environment) {
        Map<String, String> uploads = new HashMap<>();
        plan.uploads(environment, variables).forEach(upload -> uploads.put(upload.key(), STAND_IN));
        try {
            var parsed = parser.plan(plan.bytes(), uploads, new Tailoring(environment, variables));
            // A 'sha256' beside a path can only be compared with the real file.
            List<Fault> faults = parsed.faults().stream()
                    .filter(fault -> !fault.message().endsWith(STAND_IN))
                    .toList();
            return new Findings(faults, parsed.remarks(), faults.isEmpty() ? Remarks.on(parsed.value()) : List.of());
        } catch (UnreadablePlanException e) {
            return new Findings(e.faults(), List.of(), List.of());
        } catch (PlanTooLargeException e) {
            return new Findings(e.faults(), List.of(), List.of());
        }
    }

    /** A variable that one environment does not use may be meant for another. */
    private static List<String> warningsOf(List<Findings> all) {
        return Stream.concat(
                        all.get(0).onTailoring().stream()
                                .filter(remark -> all.stream()
                                        .allMatch(each -> each.onTailoring().contains(remark))),
                        all.stream().flatMap(each -> each.onWorkloads().stream()))
                .distinct()
                .toList();
    }

    private static Json toJson(Fault fault, Set<String> environments, int checked) {
        return Json.object()
                .with("path", fault.path())
                .with("line", fault.line())
                .with("message", fault.message())
                .with("environments", environments.size() < checked ? List.copyOf(environments) : null);
    }

    private record Findings(List<Fault> faults, List<String> onTailoring, List<String> onWorkloads) {}
}
