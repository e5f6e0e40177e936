package dev.slipway.node.driver.container;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.UUID;
import org.junit.jupiter.api.Test;

class SelfTestTest {

    @Test
    void theSameFaultGivesTheSameReasonInEveryTrial() {
        String complaint =
                "failed to mount shm tmpfs \"/srv/node2/podman-%s/storage/vfs-containers/%s/userdata/shm\": operation not permitted";

        assertThat(SelfTest.withoutRandomNames(complaint.formatted(UUID.randomUUID(), "8bf4676d".repeat(8))))
                .isEqualTo(complaint.formatted("*", "*"));
    }
}
