package dev.slipway.node.driver.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Only reads the files of rules. Nothing loads them, and no packet is sent. */
class FirewallTest {

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"iptables-restore, 169.254.0.0/16", "ip6tables-restore, 'fd00:ec2::254,64:ff9b::a9fe:0/112'"})
    void onlyDnsIsAcceptedWhereCloudsKeepTheirMetadata(String program, String addresses) throws IOException {
        assumeTrue(program.equals(Firewall.PROGRAM) || Files.exists(Path.of("/proc/net/if_inet6")), "there is no IPv6");
        for (String name : List.of("iptables-restore", "ip6tables-restore")) {
            assertThat(Files.createFile(folder.resolve(name)).toFile().setExecutable(true))
                    .isTrue();
        }

        new Firewall(new Hooks(new Host(Map.of(), folder.toString(), 1000), folder), "web")
                .write(Openings.NONE, new Neighbours("", List.of(), List.of()));

        String rule = "-A OUTPUT -o tap0 -d " + addresses;
        assertThat(Files.readAllLines(folder.resolve(program + ".rules")))
                .startsWith(
                        "*filter",
                        rule + " -p udp --dport 53 -j ACCEPT",
                        rule + " -p tcp --dport 53 -j ACCEPT",
                        rule + " -j REJECT");
    }
}
