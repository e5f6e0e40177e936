package dev.slipway.orchestrator.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.status.DeploymentStatus;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs seeded histories against every {@link Invariant}. To repeat one, pass {@code -Dsimulation.first=SEED
 * -Dsimulation.histories=1}.
 */
class SimulationTest {

    private static final long FIRST = Long.getLong("simulation.first", 0);
    private static final long HISTORIES = Long.getLong("simulation.histories", 5000);

    @Test
    void everyInvariantHoldsInEveryHistory() {
        Map<String, Integer> endings = new ConcurrentHashMap<>();

        LongStream.range(FIRST, FIRST + HISTORIES)
                .parallel()
                .forEach(seed -> run(seed)
                        .observed
                        .deployments
                        .values()
                        .forEach(deployment -> endings.merge(ending(deployment), 1, Integer::sum)));

        System.out.println(HISTORIES + " histories: " + new TreeMap<>(endings));
        if (HISTORIES >= 5000) {
            assertThat(endings)
                    .as("the histories reach every kind of ending")
                    .containsKeys(
                            "DEPLOY SUCCEEDED",
                            "ARTIFACT SUCCEEDED",
                            "ROLLBACK SUCCEEDED",
                            "RESTART SUCCEEDED",
                            "DELETE SUCCEEDED",
                            "ARTIFACT SUPERSEDED",
                            "PROMOTION SUCCEEDED",
                            "SCALE SUCCEEDED",
                            "TRANSFER SUCCEEDED",
                            "TRANSFER FAILED RESTORED",
                            "TRANSFER CANCELLED RESTORED",
                            "DEPLOY REJECTED",
                            "DEPLOY FAILED NOT_NEEDED",
                            "DEPLOY FAILED RESTORED",
                            "DEPLOY FAILED INCOMPLETE",
                            "DEPLOY CANCELLED NOT_NEEDED",
                            "DEPLOY CANCELLED RESTORED",
                            "DELETE FAILED NOT_NEEDED");
        }
    }

    /** Seeds beyond those of a usual run, in which long ones have found a fault. */
    @ParameterizedTest
    @ValueSource(longs = {33_056, 35_847, 60_712, 64_933, 71_353, 155_398})
    void everyInvariantHoldsInRareHistories(long seed) {
        assertThat(run(seed).observed.events).isNotEmpty();
    }

    /** Likewise, where all nodes answer every assignment and each event has a pass of its own. */
    @ParameterizedTest
    @ValueSource(
            longs = {
                40_148, 40_203, 58_979, 64_033, 64_481, 82_516, 89_832, 125_488, 131_201, 136_958, 153_443, 154_323,
                154_654, 167_425, 181_620, 187_743, 188_682
            })
    void everyInvariantHoldsInRareHistoriesOfTalkativeNodes(long seed) {
        var history = new History(seed, cluster -> {
            cluster.nodesAnswerAll = true;
            cluster.looksAhead = false;
        });

        history.run();

        assertThat(history.world.observed.events).isNotEmpty();
    }

    @Test
    void aSeedAlwaysGivesTheSameHistory() {
        assertThat(run(7).observed.events).isNotEmpty().isEqualTo(run(7).observed.events);
    }

    private static World run(long seed) {
        var history = new History(seed);
        try {
            history.run();
            return history.world;
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
        }
    }

    private static String ending(DeploymentStatus deployment) {
        return deployment.getKind() + " " + deployment.getState()
                + (deployment.getRollback() == null ? "" : " " + deployment.getRollback());
    }
}
