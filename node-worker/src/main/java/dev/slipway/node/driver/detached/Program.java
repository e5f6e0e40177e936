package dev.slipway.node.driver.detached;

import dev.slipway.schemas.plan.Resources;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Something to run detached.
 *
 * @param environment all that it gets; nothing of the worker's is added
 * @param limits enforced where the machine allows it
 */
public record Program(List<String> command, Map<String, String> environment, Path workingFolder, Resources limits) {

    public static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));

    /** Without limits. */
    public Program(List<String> command, Map<String, String> environment, Path workingFolder) {
        this(command, environment, workingFolder, new Resources(0L, 0L));
    }

    /** With the worker's own rights, and the folder as its home. */
    public static Program plain(List<String> command, Path folder) {
        return new Program(command, baseEnvironment(folder), folder);
    }

    /** Of the worker's own variables, only those that say where programs are and how to write text and time. */
    public static Map<String, String> baseEnvironment(Path home) {
        Map<String, String> own = System.getenv();
        Map<String, String> environment = new TreeMap<>();
        environment.put(
                "PATH", JAVA_HOME.resolve("bin") + ":" + own.getOrDefault("PATH", "/usr/local/bin:/usr/bin:/bin"));
        environment.put("JAVA_HOME", JAVA_HOME.toString());
        environment.put("HOME", home.toString());
        environment.put("LANG", own.getOrDefault("LANG", "C.UTF-8"));
        if (own.containsKey("TZ")) {
            environment.put("TZ", own.get("TZ"));
        }
        return environment;
    }

    /** Leaves out the command and the environment, which are private. */
    @Override
    public String toString() {
        return "Program in " + workingFolder;
    }
}
