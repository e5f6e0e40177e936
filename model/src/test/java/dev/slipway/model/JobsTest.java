package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Job;
import dev.slipway.schemas.plan.Mount;
import dev.slipway.schemas.plan.Overlap;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Schedule;
import dev.slipway.schemas.plan.Workload;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobsTest {
    private static final String PLAN = """
        workloads:
          db: {command: [db], volumes: {data: data}, renamedFrom: old, health: {command: [ok], restartAfter: never}}
          backup: {command: [dump], lifecycle: job, %s}
        """;

    private final PlanParser parser = new PlanParser(PlanLimits.DEFAULT);

    @Test
    void aScheduleAndAMountAreReadAndWrittenBack() {
        Parsed<Plan> parsed = parse(
                PLAN.formatted(
                        "schedule: {cron: ' 0  3 * * * ', timeZone: europe/berlin, overlap: Replace}, timeout: 1h, retries: 2, mounts: {db/0/data: in}"));

        assertThat(parsed.faults()).isEmpty();
        assertThat(parsed.value().getWorkloads())
                .filteredOn(workload -> workload.getName().equals("backup"))
                .singleElement()
                .extracting(Workload::getJob, Workload::getDependsOn)
                .containsExactly(
                        new Job(
                                new Schedule("0 3 * * *", "Europe/Berlin", Overlap.REPLACE),
                                3_600_000L,
                                2,
                                List.of(new Mount("db", 0, "data", "in"))),
                        List.of("db"));
        assertThat(parse(PlanWriter.toJson(parsed.value()).toString()).value()).isEqualTo(parsed.value());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        schedule: 0 0 30 2 *                               | never fires
        schedule: 61 3 * * *                               | 61
            schedule: every day                                | expected minute, hour
        schedule: {cron: '@daily', timeZone: Europe/Berln} | did you mean 'Europe/Berlin'
        schedule: {timeZone: UTC}                          | expected 'cron'
        schedule: '@daily', replicas: 2                    | one replica
        mounts: {db/dta: in}                               | no volume named 'dta'
        mounts: {db/1/data: in}                            | no replica 1
        mounts: {cache/data: in}                           | no workload named 'cache'
        mounts: {db/data: in}, node: a                     | leave out 'node'
        mounts: {db/data: ../in}                           | cannot hold '..'
        volumes: {v: v}, renamedFrom: db                   | another workload of the plan has the volumes
        """)
    void aFaultNamesItsCause(String fields, String cause) {
        assertThat(parse(PLAN.formatted(fields)).faults())
                .singleElement()
                .extracting(Fault::message)
                .asString()
                .contains(cause);
    }

    private Parsed<Plan> parse(String text) {
        return parser.plan(text.getBytes(UTF_8), Map.of(), new Tailoring("shop", Map.of()));
    }
}
