package dev.slipway.node.source.git;

import dev.slipway.node.driver.detached.Command;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.springframework.util.PatternMatchUtils;

/**
 * What git would sign in with as the worker's user: SSH keys, an agent, {@code .netrc}, and the headers, certificates and
 * rewritten URLs of its configuration files. An environment has none of it unless the node lends it.
 *
 * @param workerVariables the worker's own
 */
record WorkerCredentials(GitSettings settings, Map<String, String> workerVariables) {

    /** All of git's variables. */
    Map<String, String> variablesFor(String environment, Remote remote) throws StepFailure {
        Map<String, String> variables = new HashMap<>(remote.variables());
        pass(variables, "GIT_SSL_CAINFO", "GIT_SSL_CAPATH");
        if (PatternMatchUtils.simpleMatch(settings.lendCredentialsTo().toArray(String[]::new), environment)) {
            variables.putAll(Command.environment(
                    Path.of(workerVariables.getOrDefault("HOME", System.getProperty("user.home")))));
            pass(variables, "SSH_AUTH_SOCK", "GIT_SSH_COMMAND");
        } else if (remote.site().scheme().equals("ssh")) {
            // ssh finds its user's keys whatever HOME says.
            throw new StepFailure(
                    ErrorCode.ARTIFACT_DENIED,
                    "expected the environment %s in the node's slipway.node.git.lend-credentials-to, to use its SSH keys, and found it missing; or use https with 'auth'"
                            .formatted(environment));
        } else {
            variables.putAll(Command.environment(Path.of("/nonexistent")));
            variables.put("GIT_CONFIG_NOSYSTEM", "1");
        }
        return variables;
    }

    private void pass(Map<String, String> variables, String... names) {
        for (String name : names) {
            if (workerVariables.containsKey(name)) {
                variables.put(name, workerVariables.get(name));
            }
        }
    }

    /** Leaves out the variables. */
    @Override
    public String toString() {
        return "the worker's credentials";
    }
}
