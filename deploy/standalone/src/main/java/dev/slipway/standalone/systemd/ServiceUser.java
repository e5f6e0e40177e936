package dev.slipway.standalone.systemd;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.standalone.CannotRunException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The user as whom a service and its processes run. */
public record ServiceUser(String name, String groupId, Path home) {

    private static final String DEFAULT = "slipway";
    private static final String DEFAULT_HOME = "/var/lib/slipway";

    /**
     * The owner of a data folder that holds anything, since volumes cannot simply be given to another. Else the one asked for, or
     * the default, which is made if need be.
     */
    public static ServiceUser of(Path data, @Nullable String asked) throws IOException, InterruptedException {
        String name = requireNonNullElse(asked, DEFAULT);
        if (holdsAnything(data)) {
            name = Files.getOwner(data).getName();
            if (asked == null && name.equals("root")) {
                throw new CannotRunException(data
                        + " belongs to root. To run the service and its processes as root, say so with --user root.");
            }
            if (asked != null && !asked.equals(name)) {
                throw new CannotRunException(
                        "%s belongs to %s, not to %s; leave --user out, or name another folder with --data."
                                .formatted(data, name, asked));
            }
        }
        if (name.equals(DEFAULT) && SystemTool.ask("getent", "passwd", DEFAULT).isEmpty()) {
            SystemTool.run(
                    "useradd",
                    "--system",
                    "--user-group",
                    "--create-home",
                    "--skel",
                    "/dev/null",
                    "--home-dir",
                    DEFAULT_HOME,
                    "--shell",
                    "/usr/sbin/nologin",
                    DEFAULT);
        }
        String unknown = "There is no user " + name + " on this machine.";
        String[] entry = SystemTool.ask("getent", "passwd", "--", name)
                .orElseThrow(() -> new CannotRunException(unknown))
                .split(":", -1);
        return new ServiceUser(entry[0], entry[3], Path.of(entry[5]));
    }

    /** Makes the folder theirs, unless it holds something. Throws if they could not get to it, as in another's home. */
    public void own(Path data) throws IOException, InterruptedException {
        requireAWayTo(data);
        if (!holdsAnything(data)) {
            SystemTool.run(
                    "install", "--directory", "--mode=700", "--owner=" + name, "--group=" + groupId, data.toString());
        }
    }

    /** What goes before a command so that it runs as this user. */
    List<String> switchTo() {
        return List.of("setpriv", "--reuid=" + name, "--regid=" + groupId, "--init-groups");
    }

    Map<String, String> variables() {
        return new TreeMap<>(
                Map.of("HOME", home.toString(), "USER", name, "JAVA_HOME", System.getProperty("java.home")));
    }

    private void requireAWayTo(Path data) throws IOException, InterruptedException {
        Path above = data.getParent();
        while (above != null && !Files.isDirectory(above)) {
            above = above.getParent();
        }
        if (above == null) {
            return;
        }
        List<String> enter = new ArrayList<>(switchTo());
        enter.addAll(List.of("test", "-x", above.toString()));
        if (!SystemTool.succeeds(new ProcessBuilder(enter))) {
            throw new CannotRunException(
                    "The user %s cannot enter %s. Leave --data out, or name a user who can with `install --user NAME`."
                            .formatted(name, above));
        }
    }

    private static boolean holdsAnything(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return false;
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.anyMatch(entry -> !entry.endsWith("lost+found"));
        }
    }
}
