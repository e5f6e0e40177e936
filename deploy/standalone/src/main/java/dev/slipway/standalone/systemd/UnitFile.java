package dev.slipway.standalone.systemd;

import dev.slipway.standalone.CannotRunException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** The text of a service's unit, for systemd 252 or newer. */
final class UnitFile {

    private static final String TEMPLATE = """
            # Written by `slipway service install`, which replaces it. `systemctl edit %1$s` keeps your changes apart.
            [Unit]
            Description=%2$s
            Wants=network-online.target
            After=network-online.target
            RequiresMountsFor=%3$s
            StartLimitIntervalSec=0

            [Service]
            Type=exec
            Environment=%4$s
            EnvironmentFile=-%5$s
            # Each start gets a scope of its own, which lasts as long as a workload is in it, so that stopping the service
            # ends Slipway alone. With Delegate=yes on the service, systemd could not start it again beside its workloads.
            ExecStart=systemd-run --scope --quiet --collect --unit=%1$s-${INVOCATION_ID} \\
                --property=User=%6$s --property=Delegate=yes --property=TasksMax=infinity \\
                %7$s \\
                %8$s
            KillMode=process
            SuccessExitStatus=143
            Restart=always
            RestartSec=5
            LimitNOFILE=65536
            SyslogIdentifier=%1$s

            [Install]
            WantedBy=multi-user.target
            """;

    private UnitFile() {}

    static String of(Service service, ServiceUser user, Path data, List<String> command) {
        return TEMPLATE.formatted(
                service.unit(),
                service.description(),
                word(data.toString()),
                words(user.variables().entrySet().stream()
                        .map(variable -> variable.getKey() + "=" + variable.getValue())
                        .toList()),
                service.variablesFile(),
                word(user.name()),
                words(user.switchTo()),
                words(command));
    }

    private static String words(List<String> words) {
        return words.stream().map(UnitFile::word).collect(Collectors.joining(" "));
    }

    /** Some releases of systemd-run expand a dollar sign once more and some do not, so no spelling of it is safe. */
    private static String word(String text) {
        if (text.chars().anyMatch(character -> character == '$' || Character.isISOControl(character))) {
            throw new CannotRunException(
                    "A service's arguments and paths cannot hold a dollar sign or a line break. Give such a setting as a variable in /etc/slipway.");
        }
        return text.matches("[\\w/.:@,+=-]+")
                ? text
                : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("%", "%%") + '"';
    }
}
