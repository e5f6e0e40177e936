package dev.slipway.model;

import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** No two things may set the same variable of a workload, since one of them would silently lose. */
final class VariableRules {

    private static final String RESERVED = "SLIPWAY_";
    private static final List<String> OF_THE_INSTANCE =
            List.of("ENVIRONMENT", "WORKLOAD", "REPLICA", "GENERATION", "NODE", "HOST");

    /** A workload may itself be a client of Slipway. */
    private static final Set<String> CLIENT_SETTINGS = Set.of("SLIPWAY_URL", "SLIPWAY_TOKEN");

    private final String path;
    private final Findings findings;
    private final Map<String, String> origins = new HashMap<>();

    private VariableRules(String path, Findings findings) {
        this.path = path;
        this.findings = findings;
    }

    static void check(Workload workload, List<Workload> dependencies, Findings findings) {
        VariableRules rules = withGiven(workload, dependencies, findings);
        workload.getEnv().keySet().forEach(name -> rules.setByAuthor(name, "env"));
        workload.getSecrets().keySet().forEach(name -> rules.setByAuthor(name, "secrets"));
    }

    /** The names that a node fills in for this workload. */
    static Set<String> givenTo(Workload workload, List<Workload> dependencies) {
        Set<String> names = new HashSet<>(
                withGiven(workload, dependencies, new Findings()).origins.keySet());
        OF_THE_INSTANCE.forEach(name -> names.add(RESERVED + name));
        return names;
    }

    private static VariableRules withGiven(Workload workload, List<Workload> dependencies, Findings findings) {
        VariableRules rules = new VariableRules(PlanRules.pathOf(workload), findings);
        workload.getPorts().keySet().forEach(name -> rules.set("PORT_" + Names.asVariable(name), "ports." + name));
        workload.getVolumes()
                .keySet()
                .forEach(name -> rules.set("VOLUME_" + Names.asVariable(name), "volumes." + name));
        workload.getJob()
                .getMounts()
                .forEach(mount -> rules.set("VOLUME_" + Names.asVariable(Volumes.nameOf(mount)), "mounts"));
        dependencies.forEach(rules::setAddressesOf);
        return rules;
    }

    /** Whether a text names a secret or one of the workload's variables. It may know no more of a dependency than its name. */
    static boolean refersToAny(String text, Workload workload) {
        String names = Stream.of(
                        workload.getPorts().keySet().stream()
                                .map(name -> Pattern.quote("PORT_" + Names.asVariable(name))),
                        workload.getVolumes().keySet().stream()
                                .map(name -> Pattern.quote("VOLUME_" + Names.asVariable(name))),
                        workload.getDependsOn().stream()
                                .map(name -> Pattern.quote(Names.asVariable(name)) + "_\\w+_(ADDRESS|HOST|PORT)"),
                        OF_THE_INSTANCE.stream().map(name -> RESERVED + name))
                .flatMap(patterns -> patterns)
                .collect(Collectors.joining("|"));
        return Pattern.compile("\\$\\{(" + names + ")}|" + SecretNames.REFERENCE)
                .matcher(text)
                .find();
    }

    private void setAddressesOf(Workload dependency) {
        Set<String> prefixes = new HashSet<>();
        for (String port : dependency.getPorts().keySet()) {
            String prefix = Names.asVariable(dependency.getName() + "_" + port);
            if (prefixes.add(prefix)) {
                for (String suffix : List.of("_ADDRESS", "_HOST", "_PORT")) {
                    set(prefix + suffix, "dependsOn", "the port '" + port + "' of '" + dependency.getName() + "'");
                }
            }
        }
    }

    private void setByAuthor(String variable, String section) {
        String field = Findings.child(section, variable);
        if (variable.startsWith(RESERVED) && !CLIENT_SETTINGS.contains(variable)) {
            findings.add(path + "." + field, "names that start with " + RESERVED + " are set by Slipway");
        } else {
            set(variable, field);
        }
    }

    private void set(String variable, String field) {
        set(variable, field, field);
    }

    private void set(String variable, String field, String origin) {
        String first = origins.putIfAbsent(variable, origin);
        if (first != null) {
            findings.add(
                    path + "." + field, "both " + first + " and " + origin + " would set " + Excerpts.of(variable));
        }
    }
}
