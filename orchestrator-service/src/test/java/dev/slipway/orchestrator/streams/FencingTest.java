package dev.slipway.orchestrator.streams;

import static dev.slipway.orchestrator.streams.Neighbours.PATIENCE;
import static dev.slipway.orchestrator.streams.Neighbours.running;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.orchestrator.OrchestratorApplication;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.topic.Topics;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** An orchestrator that hangs, is replaced, and then goes on as if nothing had happened. */
class FencingTest {

    /** Ahead, so that a timer is due as soon as its task starts. The first thread to act on one hangs in it. */
    private static final class TrapClock implements InstantSource {
        private final CountDownLatch sprung = new CountDownLatch(1);
        private final CountDownLatch released = new CountDownLatch(1);

        @Override
        public Instant instant() {
            List<String> callers = StackWalker.getInstance()
                    .walk(frames ->
                            frames.map(StackWalker.StackFrame::getClassName).toList());
            if (callers.containsAll(List.of(Alarm.class.getName(), Effects.class.getName()))) {
                sprung.countDown();
                await().atMost(PATIENCE.multipliedBy(3)).until(() -> released.getCount() == 0);
            }
            return Instant.now().plusSeconds(20);
        }
    }

    @TempDir
    Path folder;

    private Neighbours kafka;

    @BeforeEach
    void start() throws Exception {
        kafka = new Neighbours(folder);
    }

    @AfterEach
    void stop() throws Exception {
        kafka.close();
    }

    @Test
    void aTimerThatItHadBegunWithChangesNothing() throws Exception {
        Assignment assignment;
        try (var unused = start("first", Clock.systemUTC())) {
            kafka.heartbeat("far");
            kafka.deploy("shop", "only", "far");
            assignment = kafka.awaitRecord(Topics.ASSIGNMENTS, any -> true);
        }

        var trap = new TrapClock();
        try (var unusedHanging = start("hanging", trap.withZone(ZoneOffset.UTC));
                var admin = kafka.admin()) {
            assertThat(trap.sprung.await(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            admin.removeMembersFromConsumerGroup("slipway.orchestrator", new RemoveMembersFromConsumerGroupOptions())
                    .all()
                    .get();
            try (var unused = start("successor", Clock.systemUTC())) {
                kafka.send(Topics.STAGE_EVENTS, "shop", running(assignment));
                kafka.awaitRecord(Topics.DEPLOYMENT_STATUS, found -> found.getState() == DeploymentState.SUCCEEDED);
            } finally {
                trap.released.countDown();
            }

            kafka.deploy("shop", "next", "far");
            var next = kafka.awaitRecord(
                    Topics.DEPLOYMENT_STATUS, found -> found.getId().equals("next") && found.getFinishedAt() != null);

            assertThat(next.getState()).isEqualTo(DeploymentState.SUCCEEDED);
            assertThat(kafka.seen(Topics.DEAD_LETTERS)).isEmpty();
        }
    }

    private ConfigurableApplicationContext start(String name, Clock clock) {
        ApplicationContextInitializer<GenericApplicationContext> withClock =
                context -> context.registerBean("testClock", Clock.class, () -> clock, bean -> bean.setPrimary(true));
        return kafka.start(OrchestratorApplication.builder().initializers(withClock), folder.resolve(name));
    }
}
