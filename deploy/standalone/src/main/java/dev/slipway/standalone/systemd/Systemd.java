package dev.slipway.standalone.systemd;

import dev.slipway.standalone.CannotRunException;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Installs, restarts and removes the services of this machine. None of that stops a workload. */
public final class Systemd {

    private static final Duration LONGEST_START = Duration.ofMinutes(3);
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(500);

    /** What {@code up}, a node that has joined, and one that speaks Kafka print once they work. */
    private static final Pattern READY =
            Pattern.compile("^Slipway is ready at |^Node \\S+ is online|: Started \\w+ in ", Pattern.MULTILINE);

    private static final Pattern PROXY = Pattern.compile("(?i)(https?|no)_proxy");

    private final PrintWriter out;

    public Systemd(PrintWriter out) throws IOException, InterruptedException {
        this.out = out;
        if (!Files.isDirectory(Path.of("/run/systemd/system"))) {
            throw new CannotRunException("This machine does not run systemd. Start Slipway from its own supervisor.");
        }
        if (!SystemTool.run("id", "-u").equals("0")) {
            throw new CannotRunException("Only root can change services; run this with sudo.");
        }
    }

    public List<Service> installed() {
        return Stream.of(Service.values())
                .filter(service -> Releases.isLinked(service.command()))
                .toList();
    }

    /**
     * @param once arguments for a run that must succeed first, as a join. Empty for none
     * @param arguments those of every start
     */
    public void install(
            Service service, Path release, ServiceUser user, Path data, List<String> once, List<String> arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(arguments);
        command.add(0, Releases.launcherOf(service.command()).toString());
        String unit = UnitFile.of(service, user, data, command);
        if (!SystemTool.succeeds(
                as(user, release, List.of("--version")).redirectOutput(ProcessBuilder.Redirect.DISCARD))) {
            throw new CannotRunException(
                    "The user %s cannot run the Java in %s; install one that all users can, and set JAVA_HOME to it."
                            .formatted(user.name(), System.getProperty("java.home")));
        }
        user.own(data);
        if (!once.isEmpty()) {
            runWhileStopped(service, as(user, release, once));
        }
        keepProxies(service);
        Releases.link(service.command(), release);
        Files.writeString(service.unitFile(), unit);
        SystemTool.run("systemctl", "daemon-reload");
        SystemTool.run("systemctl", "enable", service.unit());
        restart(service);
    }

    public void upgrade(Service service, Path release) throws IOException, InterruptedException {
        Releases.link(service.command(), release);
        restart(service);
    }

    public void uninstall(Service service) throws IOException, InterruptedException {
        if (!installed().contains(service)) {
            throw new CannotRunException("`slipway service` has not installed " + service.unit() + " on this machine.");
        }
        SystemTool.run("systemctl", "disable", "--now", service.unit());
        Files.deleteIfExists(service.unitFile());
        SystemTool.run("systemctl", "daemon-reload");
        Releases.unlink(service.command());
    }

    private static ProcessBuilder as(ServiceUser user, Path release, List<String> arguments) {
        List<String> command = new ArrayList<>(user.switchTo());
        command.add(Releases.launcherIn(release).toString());
        command.addAll(arguments);
        var builder = new ProcessBuilder(command).directory(new File("/")).inheritIO();
        builder.environment()
                .keySet()
                .removeIf(name -> !name.equals("PATH") && !PROXY.matcher(name).matches());
        builder.environment().putAll(user.variables());
        builder.environment().put("SLIPWAY_CACHE", "");
        return builder;
    }

    /** The data folder serves one process at a time. */
    private static void runWhileStopped(Service service, ProcessBuilder command)
            throws IOException, InterruptedException {
        boolean wasRunning =
                SystemTool.ask("systemctl", "is-active", service.unit()).isPresent();
        if (wasRunning) {
            SystemTool.run("systemctl", "stop", service.unit());
        }
        if (!SystemTool.succeeds(command)) {
            if (wasRunning) {
                SystemTool.run("systemctl", "start", service.unit());
            }
            throw new CannotRunException(wasRunning ? "The service runs on as it was." : "No service was installed.");
        }
    }

    /** A service does not inherit them. A file that is there is the user's. */
    private static void keepProxies(Service service) throws IOException {
        Path file = service.variablesFile();
        if (Files.notExists(file)) {
            List<String> lines = new ArrayList<>(
                    List.of("# Variables for " + service.unit() + ", such as SLIPWAY_JAVA_OPTS=-Xmx512m"));
            new TreeMap<>(System.getenv()).forEach((name, value) -> {
                if (PROXY.matcher(name).matches()) {
                    lines.add(name + "=\"" + value.replaceAll("[\\\\\"`$]", "\\\\$0") + '"');
                }
            });
            Files.createDirectories(file.getParent());
            Files.write(
                    Files.createFile(
                            file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))),
                    lines);
        }
    }

    /** Waits until it works, and shows what it has printed. */
    private void restart(Service service) throws IOException, InterruptedException {
        SystemTool.run("systemctl", "stop", service.unit());
        String since = "--since=@" + BigDecimal.valueOf(System.currentTimeMillis(), 3);
        SystemTool.run("systemctl", "start", service.unit());
        String process = mainProcess(service);
        long deadline = System.nanoTime() + LONGEST_START.toNanos();
        while (true) {
            Thread.sleep(LOOK_INTERVAL.toMillis());
            boolean ended = process.equals("0") || !process.equals(mainProcess(service));
            String printed = SystemTool.run(
                    "journalctl", "--quiet", "--output=cat", "--lines=40", "--identifier=" + service.unit(), since);
            if (READY.matcher(printed).find()) {
                out.printf(
                        "%s is running, and starts with the machine. `journalctl -t %1$s` has what it prints.%n",
                        service.unit());
                return;
            }
            if (ended || System.nanoTime() - deadline > 0) {
                out.println(printed);
                throw new CannotRunException(
                        "%s %s. It is installed, and systemd keeps trying: see `journalctl -t %1$s`."
                                .formatted(service.unit(), ended ? "has ended" : "is not ready yet"));
            }
        }
    }

    private static String mainProcess(Service service) throws IOException, InterruptedException {
        return SystemTool.run("systemctl", "show", "--property=MainPID", "--value", service.unit());
    }
}
