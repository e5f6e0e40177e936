package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a customer who is sent to the advertised addresses meets during an update. */
@SystemTest
class RollingUpdateIT {

    @Test
    void atLeastTwoOfThreeReplicasAnswerThroughoutAnUpdate(Environment shop) {
        assertThat(answeringDuringUpdate(shop, shop.app("web", "1"), shop.app("web", "2")))
                .allMatch(count -> count >= 2);
    }

    @Test
    void theyDoEvenWhenEachMustStopBeforeItsSuccessorStarts(Environment shop) {
        Map<String, String> volumes = Map.of("data", "data");

        List<Long> answering = answeringDuringUpdate(
                shop,
                shop.app("web", "1").with("volumes", volumes),
                shop.app("web", "2").with("volumes", volumes));

        assertThat(answering).allMatch(count -> count >= 2).contains(2L);
    }

    /** How many of the advertised addresses answered, each time that all of them were asked. */
    private static List<Long> answeringDuringUpdate(Environment shop, Workload before, Workload after) {
        shop.deploy(before.with("replicas", 3));
        Deployment update = shop.submit(after.with("replicas", 3));
        List<Long> answering = new ArrayList<>();

        Patience.await("the update ends").pollInterval(Duration.ofMillis(20)).until(() -> {
            answering.add(advertised(shop).stream()
                    .filter(address -> Api.at(address).answers())
                    .count());
            return !update.read().path("finishedAt").isNull();
        });

        update.succeeds();
        assertThat(advertised(shop))
                .hasSize(3)
                .allMatch(address -> AppReport.from(address).release().equals("2"));
        return answering;
    }

    private static List<String> advertised(Environment shop) {
        return shop.instances("web").stream()
                .filter(instance -> instance.path("serving").asBoolean())
                .map(instance -> instance.path("addresses").path("http").asString())
                .toList();
    }
}
