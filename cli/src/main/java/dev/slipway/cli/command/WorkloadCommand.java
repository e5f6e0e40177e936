package dev.slipway.cli.command;

import dev.slipway.cli.api.Route;
import java.util.List;

/** A command whose arguments begin with an environment and a workload. */
abstract class WorkloadCommand extends EnvironmentCommand {
    WorkloadCommand(Context context) {
        super(context);
    }

    record Subject(String environment, String workload, List<String> rest) {
        Route route(String action) {
            return Route.environment(environment).then("workloads", workload, action);
        }
    }

    /** @param most how many more arguments it takes */
    Subject subject(int most) {
        List<String> operands = operands((int) Math.min(Integer.MAX_VALUE, 2L + most));
        if (operands.size() < 2) {
            throw misuse("name the environment and the workload");
        }
        return new Subject(operands.get(0), operands.get(1), operands.subList(2, operands.size()));
    }
}
