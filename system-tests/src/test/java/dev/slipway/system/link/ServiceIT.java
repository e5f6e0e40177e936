package dev.slipway.system.link;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** {@code slipway service}, against a real systemd. */
@SystemTest
@Order(2)
class ServiceIT {

    private static final String UP = "--data /var/lib/slipway-up";
    private static final String WORKLOADS = "pgrep -u slipway -x sleep";
    private static final String PLAN = """
            environment: shop
            workloads:
              here: {command: [sleep, "1001"], node: local}
              there: {command: [sleep, "1002"], node: edge}
            """;

    @Test
    void upAndANodeAreInstalledUpgradedAndRemovedWhileTheirWorkloadsRun() throws Exception {
        String slipway = Program.installed("bin/slipway").toString();
        int port = Program.freePort();
        try (var machine = new SystemdMachine()) {
            machine.run(
                    "mkdir /etc/slipway && printf 'SLIPWAY_CACHE=\\nSLIPWAY_NODE_ALLOW_CONTAINERS=false\\n' | tee /etc/slipway/up.env /etc/slipway/node.env");
            assertThat(machine.run("%s service install up --port %d --expose 127.0.0.1:%d --label 'note=50%% \"off\"'"
                            .formatted(slipway, Program.freePort(), port)))
                    .contains("slipway-up is running");
            assertThat(machine.run("slipway nodes --json " + UP)).contains("50% \\\"off\\\"");
            assertThat(machine.run("journalctl -t slipway-up"))
                    .contains("Slipway is ready")
                    .doesNotContain("Open ");

            String invite = machine.shell("slipway nodes invite edge --allow-processes --json " + UP)
                    .succeeded()
                    .json()
                    .required("token")
                    .asString();
            String join = "slipway service install node --join https://127.0.0.1:%d --invite ".formatted(port);
            assertThat(machine.shell(join + invite.substring(5)).output())
                    .contains("cut short or mistyped", "No service was installed");
            machine.run("install -d -m 700 /var/home");
            assertThat(machine.shell(join + invite + " --data /var/home/slipway-data")
                            .output())
                    .as("as an invite prints it, where a home is closed to others")
                    .contains("slipway cannot enter /var/home", "Leave --data out");
            assertThat(machine.run("ls -A /var/home")).isEmpty();
            assertThat(machine.run(join + invite)).contains("slipway-node is running");
            assertThat(machine.run("systemctl cat slipway-node")).doesNotContain(invite);
            assertThat(machine.run("systemd-analyze verify --man=no /etc/systemd/system/slipway-*.service"))
                    .isEmpty();
            assertThat(machine.run("systemctl is-enabled slipway-up slipway-node"))
                    .isEqualTo("enabled\nenabled");

            Path plan = Files.writeString(Program.newFolder("plan").resolve("shop.yaml"), PLAN);
            machine.run("slipway deploy %s %s".formatted(plan, UP));
            String workloads = machine.run(WORKLOADS);
            assertThat(workloads).hasLineCount(2);

            String before = machine.run("readlink /usr/local/lib/slipway/up");
            machine.run("cp -R %s /var/next && echo '# The next release' >>/var/next/bin/slipway"
                    .formatted(Program.installed("")));
            assertThat(machine.run("/var/next/bin/slipway service upgrade"))
                    .contains("slipway-up is running", "slipway-node is running");
            assertThat(machine.run("ls -d /usr/local/lib/slipway/release-*"))
                    .hasLineCount(1)
                    .isNotEqualTo(before);
            assertThat(machine.run(WORKLOADS)).isEqualTo(workloads);

            assertThat(machine.run("slipway service uninstall node")).contains("systemctl stop 'slipway-node-*.scope'");
            assertThat(machine.run(WORKLOADS)).isEqualTo(workloads);
            machine.run("systemctl stop 'slipway-node-*.scope' && test -e /var/lib/slipway/journal/link.avro");
            assertThat(machine.run(WORKLOADS)).hasLineCount(1).isSubstringOf(workloads);
        }
    }
}
