package dev.slipway.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.faults.rig.Rig;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.Workload;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;

/** A short run by default. docs/reliability.md has the command for the long one. */
@Isolated("Beside other tests, its eleven JVMs would suffer faults that nobody has noted")
class FaultsIT {

    /** The first ten faults of the default strike every part, and include a blackout. */
    private static final long SEED = Long.getLong("faults.seed", 1935);

    private static final int FAULTS = Integer.getInteger("faults.count", 10);
    private static final int DEPLOYMENTS = Integer.getInteger("faults.deployments", 40);
    private static final int USERS = Integer.getInteger("faults.users", 9);
    private static final boolean WIDE = Boolean.getBoolean("faults.wide");
    private static final boolean AROUND_UP = Boolean.getBoolean("faults.up");
    private static final int FAILOVERS = Integer.getInteger("faults.failovers", 0);

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS) // Each of its waits has a bound of its own.
    void promisesHoldWhileThingsDieAndTheCheckerSeesItWhenTheyDoNot() {
        assertThat(AROUND_UP && FAILOVERS > 0)
                .as("faults.failovers needs the cluster, and faults.up has none")
                .isFalse();
        Rig rig = AROUND_UP ? Rig.prepareAroundUp(3) : Rig.prepare(1, 2);
        try (Scene scene = Scene.open(WIDE ? rig.withSmallDisks().withContainerHost() : rig)) {
            System.out.printf(
                    "Seed %d; the output of each process is in %s%n",
                    SEED, scene.rig().folder());
            var dice = new Random(SEED);
            var nemesis = new Nemesis(scene.rig(), scene.history(), dice.nextLong());
            List<Specialist> specialists = WIDE ? Specialist.all(scene) : List.of();
            var team = new Team(scene, USERS, specialists, dice);
            team.eachDeploysSuccessfully();
            team.workThrough(calledOff -> nemesis.rage(FAULTS, DEPLOYMENTS, calledOff));

            var checker = new Checker(scene);
            System.out.print(checker.summary());
            System.out.println("Checks by feature: "
                    + specialists.stream().map(Specialist::summary).toList());
            assertThat(specialists).as("each has had a chance to check").allMatch(each -> each.checks > 0);
            assertThat(checker.violations()).as("violations with seed %d", SEED).isEmpty();

            team.eachDeploysSuccessfully();

            System.out.println("No violation. Those that follow are planted.");
            List<Promise> ofFeatures = specialists.stream()
                    .flatMap(each -> each.plantAFault().stream())
                    .toList();
            plantFaults(scene);
            assertThat(checker.violations())
                    .extracting(Violation::broken)
                    .containsAll(ofFeatures)
                    .contains(
                            Promise.EVERY_202_ENDS_ONCE,
                            Promise.A_RETRY_MAKES_NO_SECOND_DEPLOYMENT,
                            Promise.NO_REVISION_GOES_BACK,
                            Promise.NO_ID_IS_404,
                            Promise.WHAT_RUNS_IS_WHAT_THE_API_SAYS,
                            Promise.NO_HEALTHY_WORKLOAD_IS_RESTARTED,
                            Promise.NO_NODE_IS_LOST_FOR_ANOTHERS_FAULT,
                            Promise.NOTHING_BREAKS);

            if (FAILOVERS > 0) {
                new Failover().measure(scene, FAILOVERS);
            }
        }
    }

    /** Does to the real cluster what a Slipway with bugs would do. */
    private static void plantFaults(Scene scene) {
        String neverWritten = UUID.randomUUID().toString();
        scene.history().noteAccepted(neverWritten);
        Patience.await("an answer for an ID that Kafka never had").until(() -> {
            scene.gateways().look(0, neverWritten, "");
            return scene.history().readings().stream()
                    .anyMatch(reading -> reading.id().equals(neverWritten));
        });

        Object plan = Workload.plan(scene.workloads().job("twin", "twin", 1));
        Reply unnoted = scene.gateways().send("POST", "/v1/environments/twin/deployments", plan);
        scene.gateways().awaitEnd(unnoted.json().path("id").asString());

        var topics = new Topics(scene.rig());
        topics.forge(Topics.DEPLOYMENTS, List.of(deployment -> deployment.put("revision", 1L)));
        // Twice, since a real silence of that node just before would excuse one loss.
        topics.forge(Topics.NODES, List.of(called("LOST"), called("ONLINE"), called("LOST")));

        List<Workloads.Running> running = scene.workloads().running();
        int starts = scene.workloads().starts().size();
        scene.workloads().impersonate(running.get(0));
        running.get(1).process().destroyForcibly();
        Patience.await("its node restarts the workload")
                .until(() -> scene.workloads().starts().size() > starts);
    }

    private static Consumer<GenericRecord> called(String state) {
        return node -> node.put(
                "state",
                new GenericData.EnumSymbol(node.getSchema().getField("state").schema(), state));
    }
}
