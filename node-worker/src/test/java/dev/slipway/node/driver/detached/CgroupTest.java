package dev.slipway.node.driver.detached;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CgroupTest {

    @ParameterizedTest
    @CsvSource({
        "memory.events, low 0;high 0;max 9;oom 1;oom_kill 1;oom_group_kill 0, true",
        "memory.events, low 0;high 0;max 9;oom 0;oom_kill 0;oom_group_kill 0, false",
        "memory.oom_control, oom_kill_disable 0;under_oom 0;oom_kill 12, true",
        "memory.oom_control, oom_kill_disable 1;under_oom 0;oom_kill 0, false"
    })
    void aKillForLackOfMemoryIsFoundInEitherVersion(String file, String lines, boolean killed, @TempDir Path folder)
            throws IOException {
        Files.writeString(folder.resolve(file), lines.replace(';', '\n') + "\n");

        assertThat(new Cgroup(folder).ranOutOfMemory()).isEqualTo(killed);
    }
}
