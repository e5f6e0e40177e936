package dev.slipway.orchestrator.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.Workloads;
import dev.slipway.orchestrator.store.AvroMapping;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FileChangesTest {

    @Test
    void aChangeFarDownInAFileIsShownWithTheLinesAroundIt() {
        String filler = "same\n".repeat(500);

        PlanDiff diff = PlanComparison.between(
                withFile(filler + "pool = 4\n" + filler), withFile(filler + "pool = 8\n" + filler), Map.of());

        assertThat(diff.changes().get(0).fields()).singleElement().satisfies(change -> {
            assertThat(change.before()).isEqualTo("…\nsame\nsame\npool = 4\nsame\nsame\n…");
            assertThat(change.after()).isEqualTo("…\nsame\nsame\npool = 8\nsame\nsame\n…");
        });
    }

    private static Plan withFile(String content) {
        return AvroMapping.fromAvro(
                Plan.class, Workloads.plan(Workloads.service("web", 1).setFiles(Map.of("app.ini", content))));
    }
}
