package dev.slipway.standalone.systemd;

import dev.slipway.standalone.CannotRunException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The services that a machine can have, one of each. */
public enum Service {
    UP("up", "Slipway", "/var/lib/slipway-up"),
    NODE("node", "Slipway node worker", "/var/lib/slipway");

    private final String command;
    private final String description;
    private final String defaultData;

    Service(String command, String description, String defaultData) {
        this.command = command;
        this.description = description;
        this.defaultData = defaultData;
    }

    public static Service named(String command) {
        return Stream.of(values())
                .filter(service -> service.command.equals(command))
                .findFirst()
                .orElseThrow(() ->
                        new CannotRunException("Expected `up` or `node` as the service, and found '" + command + "'."));
    }

    public String command() {
        return command;
    }

    public String unit() {
        return "slipway-" + command;
    }

    public Path defaultData() {
        return Path.of(defaultData);
    }

    /** For what must not be an argument. Only root can read it. */
    public Path variablesFile() {
        return Path.of("/etc/slipway", command + ".env");
    }

    String description() {
        return description;
    }

    Path unitFile() {
        return Path.of("/etc/systemd/system", unit() + ".service");
    }
}
