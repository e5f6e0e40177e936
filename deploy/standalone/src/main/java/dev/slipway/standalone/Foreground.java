package dev.slipway.standalone;

import dev.slipway.embedded.Loopback;
import dev.slipway.telemetry.Meters;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.springframework.boot.Banner;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationEvent;

/**
 * A process that someone runs in a terminal: it says little, logs to a file and stops in order on a signal. If a part
 * fails, the process ends as a kill would end it, so that workloads run on and the next start adopts them.
 */
final class Foreground {

    private static final Settings DEFAULTS = Settings.NONE
            .with("server.address", Loopback.HOST)
            .with("server.port", 0)
            // The broker is on this machine, and may come up a moment after its clients.
            .with("spring.kafka.properties.reconnect.backoff.max.ms", 200)
            .with("spring.kafka.properties.retry.backoff.max.ms", 200)
            // Kafka's clients would register an MBean for each of their metrics, which nobody collects here.
            .with("spring.kafka.properties.metric.reporters", "");

    private final PrintStream out = System.out;
    private final Settings extra;
    private final Path logFile;
    private final Parts parts;

    /** One for all services, so that one scrape tells of the whole process. */
    private final Meters meters = new Meters();

    /** The extra settings are the user's, and win over each service's own. */
    Foreground(DataFolder folder, Settings extra, String whenStopping) {
        this.extra = extra;
        logFile = LogFile.open(folder, extra);
        parts = new Parts(logFile);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(whenStopping), "stop"));
    }

    Path logFile() {
        return logFile;
    }

    Parts parts() {
        return parts;
    }

    void say(String line) {
        out.println(line);
    }

    /** Left out under systemd, whose journal others may read. */
    void sayToAPerson(Supplier<List<String>> lines) {
        if (!Long.toString(ProcessHandle.current().pid()).equals(System.getenv("SYSTEMD_EXEC_PID"))) {
            lines.get().forEach(this::say);
        }
    }

    void start(String name, Callable<AutoCloseable> starter) {
        parts.start(name, starter);
    }

    void startService(String name, Supplier<SpringApplicationBuilder> service, Settings settings) {
        parts.start(
                name,
                () -> service.get()
                        .bannerMode(Banner.Mode.OFF)
                        .logStartupInfo(false)
                        .registerShutdownHook(false)
                        .initializers(context -> LogFile.applyLevels(context.getEnvironment()))
                        .initializers(context -> context.getBeanFactory().registerSingleton("meters", meters))
                        .listeners(event -> failIfBroken(name, event))
                        .run(DEFAULTS.with(settings).with(extra).asArguments()));
    }

    private void failIfBroken(String name, ApplicationEvent event) {
        LoneService.causeIfBroken(event).ifPresent(cause -> parts.fail("The " + name + " has stopped working", cause));
    }

    private void stop(String message) {
        if (!parts.failed()) {
            say(message);
            parts.stop();
            say("Stopped.");
        }
    }
}
