package dev.slipway.orchestrator.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.OrchestratorApplication;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.View;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

class UpgradePruningTest {

    @TempDir
    Path folder;

    @Test
    void anEnvironmentThatWasDeletedWithoutATimerIsPrunedThoughNobodyAsksForIt() throws Exception {
        try (var kafka = new Neighbours(folder)) {
            try (var unused = start(kafka, "first", Duration.ZERO)) {
                kafka.awaitTurnOf("shop", "the changelog exists");
            }
            kafka.store(StoredEnvironment.newBuilder()
                    .setName("shop")
                    .setOutcome(EnvironmentState.DELETED)
                    .setRequestOffset(41)
                    .build());

            try (var unused = start(kafka, "upgraded", Duration.ZERO)) {
                kafka.awaitRecord(Topics.ENVIRONMENT_STATUS, found -> found.getStatus() == EnvironmentState.DELETED);
            }
            try (var unused = start(kafka, "later", Duration.ofDays(8))) {
                View pruned = kafka.awaitRecord(Topics.VIEWS, view -> view.getPrunedThrough() != null);

                assertThat(pruned.getPrunedThrough()).isEqualTo(41);
            }
        }
    }

    private ConfigurableApplicationContext start(Neighbours kafka, String name, Duration ahead) {
        ApplicationContextInitializer<GenericApplicationContext> withClock = context -> context.registerBean(
                "testClock", Clock.class, () -> Clock.offset(Clock.systemUTC(), ahead), bean -> bean.setPrimary(true));
        return kafka.start(OrchestratorApplication.builder().initializers(withClock), folder.resolve(name));
    }
}
