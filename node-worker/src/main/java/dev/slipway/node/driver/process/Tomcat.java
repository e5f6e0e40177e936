package dev.slipway.node.driver.process;

import dev.slipway.node.driver.Launch;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How a WAR is run. Tomcat's JSP engine is kept off the worker's own class path, where it would slow every start.
 *
 * @param classPath of the module war-runner and its libraries; the launcher script sets it
 */
@ConfigurationProperties("slipway.node.tomcat")
record Tomcat(@DefaultValue("") String classPath) {

    private static final String USUAL_PORT = "http";

    boolean isInstalled() {
        return !classPath.isBlank();
    }

    /** Finds what would keep the WAR from starting, while the previous version still runs. */
    void check(Workload definition) throws StepFailure {
        if (!isInstalled()) {
            throw new StepFailure(
                    ErrorCode.START_FAILED,
                    "expected a Tomcat to run the WAR and found slipway.node.tomcat.class-path empty");
        }
        portOf(definition);
    }

    /** Those of the {@code java} command. Tomcat gets an empty folder each time, since a kill may leave it half filled. */
    List<String> arguments(String war, Launch launch) throws StepFailure, IOException {
        check(launch.definition());
        Path folder = launch.workspace().folder().resolve("tomcat");
        DataFolder.deleteTree(folder);
        Files.createDirectory(folder);
        return List.of(
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                classPath,
                "dev.slipway.war.WarRunner",
                war,
                folder.toString(),
                launch.listenHost(),
                String.valueOf(launch.ports().get(portOf(launch.definition()))));
    }

    private static String portOf(Workload definition) throws StepFailure {
        Set<String> names = definition.getPorts().keySet();
        if (names.size() == 1) {
            return names.iterator().next();
        }
        if (names.contains(USUAL_PORT)) {
            return USUAL_PORT;
        }
        throw new StepFailure(
                ErrorCode.START_FAILED,
                "expected a port for the WAR, such as 'ports: {http: {}}', and found "
                        + (names.isEmpty() ? "none" : "several and none named http"));
    }
}
