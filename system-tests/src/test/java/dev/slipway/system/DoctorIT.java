package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** {@code slipway doctor}, which needs no server. */
@SystemTest
class DoctorIT {

    @Test
    void itFindsTheTypesThatANodeOnThisMachineAdvertises(Platform platform) {
        List<String> advertised = platform.api()
                .read("/v1/nodes/local")
                .path("types")
                .valueStream()
                .map(JsonNode::asString)
                .toList();

        String report = Program.run(Map.of(), "doctor").succeeded().output();

        assertThat(report.lines().filter(line -> line.matches("\\w+ +yes.*")).map(line -> line.split(" ")[0]))
                .containsExactlyInAnyOrderElementsOf(advertised);
        assertThat(report).contains("WARs run on Java");
    }

    @Test
    void itSaysWhatToInstall() {
        String report = Program.run(Map.of(), "doctor", "--slipway.node.vm.qemu=no-such-qemu")
                .succeeded()
                .output();

        assertThat(report).containsPattern("vm +no +no-such-qemu is missing: install qemu-system-x86");
    }
}
