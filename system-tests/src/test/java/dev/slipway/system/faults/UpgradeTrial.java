package dev.slipway.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.faults.rig.Member;
import dev.slipway.system.faults.rig.Rig;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Upgrades a cluster of an earlier release under load. It needs that release, so docs/reliability.md has its command. */
class UpgradeTrial {

    private static final int USERS = 12;
    private static final int DEPLOYMENTS_BETWEEN_STEPS = 20;

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void oneProcessAtATimeAndNothingUnchangedRestarts() {
        Path earlier = Path.of(System.getProperty("upgrade.from", "")).toAbsolutePath();
        assertThat(earlier)
                .as("upgrade.from, the launcher of an earlier release")
                .isRegularFile();
        Rig rig = Rig.prepare(3, 0);
        rig.services().forEach(service -> service.useProgram(earlier));

        try (Scene scene = Scene.open(rig)) {
            scene.gateways().rewordBodies(json -> json.replaceAll(",?\"settle\":\"0s\"", ""));
            var team = new Team(scene, USERS, List.of(), new Random(1));
            team.eachDeploysSuccessfully();
            List<Workloads.Running> kept = keepers(scene);

            team.workThrough(calledOff -> {
                for (Member service : rig.services()) {
                    awaitMoreDeployments(scene);
                    service.stop();
                    service.useProgram(Program.launcher());
                    service.start();
                    service.awaitUp();
                    System.out.println(service.name() + " is upgraded");
                }
                awaitMoreDeployments(scene);
            });

            var checker = new Checker(scene);
            System.out.print(checker.summary());
            assertThat(checker.violations()).isEmpty();
            team.eachDeploysSuccessfully();
            assertThat(keepers(scene)).hasSameSizeAs(Scene.ENVIRONMENTS).containsExactlyInAnyOrderElementsOf(kept);
        }
    }

    private static void awaitMoreDeployments(Scene scene) {
        int due = scene.history().accepted().size() + DEPLOYMENTS_BETWEEN_STEPS;
        Patience.await(due + " deployments")
                .until(() -> scene.history().accepted().size() >= due);
    }

    private static List<Workloads.Running> keepers(Scene scene) {
        return scene.workloads().running().stream()
                .filter(running -> running.instance().workload().equals(Workloads.KEEPER))
                .toList();
    }
}
