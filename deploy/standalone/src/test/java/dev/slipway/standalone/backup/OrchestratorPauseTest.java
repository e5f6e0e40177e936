package dev.slipway.standalone.backup;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class OrchestratorPauseTest {

    private static final long LONGEST = OrchestratorPause.LONGEST.toNanos();

    @Test
    void aBackupThatHangsLosesItsPauseAndTheNextGetsANewOne() {
        var limit = new OrchestratorPause.TimeLimit();

        assertThat(limit.grants(true, 0)).isTrue();
        assertThat(limit.grants(true, LONGEST - 1)).isTrue();
        assertThat(limit.grants(true, LONGEST)).isFalse();
        assertThat(limit.grants(true, 2 * LONGEST)).isFalse();

        assertThat(limit.grants(false, 3 * LONGEST)).isFalse();
        assertThat(limit.grants(true, 4 * LONGEST)).isTrue();
    }
}
