package dev.slipway.cli.starter;

import java.util.List;

/**
 * A first plan, and what its owner needs to know.
 *
 * @param found such as {@code a Node project (package.json)}
 * @param workloads the plan from {@code workloads:} on
 * @param build the commands to run in the project's folder before each deployment
 * @param setUp the arguments of the {@code slipway} commands to run before the first one
 * @param ignored the patterns of what should not be uploaded; empty unless the folder itself is the artifact
 */
public record Draft(
        String found,
        String workloads,
        List<String> build,
        List<String> setUp,
        List<String> ignored,
        List<String> notes) {

    public String plan(String environment) {
        return "# Written by 'slipway init' for " + Yaml.comment(found) + ".\n"
                + (build.isEmpty()
                        ? ""
                        : "# Before each deployment: " + Yaml.comment(String.join(" && ", build)) + "\n")
                + "environment: " + Yaml.scalar(environment) + "\n"
                + workloads;
    }
}
