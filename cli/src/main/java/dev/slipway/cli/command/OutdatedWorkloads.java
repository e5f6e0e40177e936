package dev.slipway.cli.command;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import java.util.ArrayList;
import java.util.List;

/** The workloads that run with an earlier value of secrets that have just been set. */
final class OutdatedWorkloads {

    private final Context context;
    private final String environment;
    private final List<String> workloads;

    OutdatedWorkloads(Context context, String environment, List<Json> secrets) {
        this.context = context;
        this.environment = environment;
        this.workloads = secrets.stream()
                .flatMap(secret -> secret.texts("outdated").stream())
                .distinct()
                .sorted()
                .toList();
    }

    /**
     * Names them, restarts them if asked to, and returns the exit code.
     *
     * @param result what {@code --json} prints, to which the restarts are added
     */
    int report(Json result, boolean restart) {
        if (!context.wantsJson() && !workloads.isEmpty()) {
            context.terminal().print("Still running with an old value: " + String.join(", ", workloads));
        }
        List<Deployment> ended = restart ? restartUntilOneFails() : List.of();
        int restarted =
                (int) ended.stream().filter(OutdatedWorkloads::hasSucceeded).count();
        if (context.wantsJson()) {
            context.printJson(result.with(
                    "deployments",
                    restart ? ended.stream().map(Deployment::json).toList() : null));
        } else if (restarted < workloads.size()) {
            context.terminal().note(restart ? "Not restarted yet:" : "To restart them, add --restart, or:");
            workloads
                    .subList(restarted, workloads.size())
                    .forEach(workload -> context.terminal()
                            .note("  " + context.commandLine("restart " + environment + " " + workload)));
        }
        return restarted == ended.size() ? 0 : 1;
    }

    /** A value that breaks one workload is kept from the others. */
    private List<Deployment> restartUntilOneFails() {
        Following following = new Following(context);
        List<Deployment> ended = new ArrayList<>();
        for (String workload : workloads) {
            Route route = Route.environment(environment)
                    .then("workloads", workload, "restart")
                    .with("message", "A secret has changed");
            Deployment deployment = following.watch(
                    following.submit(environment, () -> context.gateway().post(route)));
            ended.add(deployment);
            if (!hasSucceeded(deployment)) {
                break;
            }
        }
        return ended;
    }

    private static boolean hasSucceeded(Deployment deployment) {
        return deployment.state().equals("SUCCEEDED");
    }
}
