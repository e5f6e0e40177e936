package dev.slipway.orchestrator.plan;

import static dev.slipway.orchestrator.simulation.Workloads.artifact;
import static dev.slipway.orchestrator.simulation.Workloads.build;
import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.onPort;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.engine.Verdict;
import dev.slipway.orchestrator.simulation.Workloads;
import dev.slipway.orchestrator.status.RollbackJobs;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.Firmware;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Vm;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.view.FieldChange;
import dev.slipway.schemas.view.Preview;
import dev.slipway.schemas.view.WorkloadChange;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PlanComparisonTest {

    @Test
    void eachChangedFieldIsShownWithWhetherItRestartsAnything() {
        Preview preview = between(
                plan(service("web", 1), service("api", 1)),
                plan(
                        service("web", 1).setEnv(Map.of("MODE", "live")),
                        service("api", 1).setReplicas(2)));

        assertThat(preview.getChanges())
                .containsExactly(
                        new WorkloadChange("web", List.of(new FieldChange("env.MODE", null, "live")), true, List.of()),
                        new WorkloadChange("api", List.of(new FieldChange("replicas", "1", "2")), false, List.of()));
    }

    @Test
    void aSourceWithoutADigestIsUnresolved() {
        Source unpinned = Source.newBuilder(build(1)).setSha256(null).build();

        Preview preview =
                between(plan(service("web", 1)), plan(service("web", 1).setArtifact(artifact(unpinned, null))));

        assertThat(preview.getUnresolved()).containsExactly("web");
        assertThat(preview.getChanges()).isEmpty();
    }

    @Test
    void aNewSignatureOnTheSameContentRestartsNothingAndIsNotShown() {
        Source signed = Source.newBuilder(build(1))
                .setLocation("http://me:secret@hub/1/app?signature=secret")
                .build();

        Preview preview =
                between(plan(service("web", 1)), plan(service("web", 1).setArtifact(artifact(signed, null))));

        assertThat(preview.getChanges()).singleElement().matches(change -> !change.getRestarts());
        assertThat(preview.toString()).doesNotContain("secret");
    }

    @Test
    void aDependentRestartsOnlyIfItsDependencyGetsANewAddress() {
        var web = service("web", 1).setDependsOn(List.of("db"));

        assertThat(between(plan(service("db", 1), web), plan(service("db", 2), web))
                        .getChanges())
                .contains(new WorkloadChange(
                        "web", List.of(), true, List.of("restarts because the address of db changes")));
        assertThat(between(plan(database("db", 1), web), plan(database("db", 2), web))
                        .getChanges())
                .extracting(WorkloadChange::getWorkload)
                .containsExactly("db");
    }

    @Test
    void whatBecomesOfADiskIsSaidInWords() {
        Plan before = plan(service("vm", 1).setType(WorkloadType.VM));
        Workload.Builder after = service("vm", 2).setType(WorkloadType.VM);

        assertThat(between(before, plan(after)).getChanges())
                .flatExtracting(WorkloadChange::getNotes)
                .containsExactly("another image replaces its disk; the present one is kept, for a rollback");
    }

    @Test
    void theDeletionOfDisposableDisksIsAnnouncedWhenTheVmChangesOrComesBack() {
        var disposable = guest(new Vm(null, List.of(), null, true, Firmware.AUTO, false));

        for (Plan before : List.of(plan(guest(new Vm(null, List.of(), null, false, Firmware.AUTO, false))), plan())) {
            assertThat(between(before, plan(disposable)).getChanges())
                    .flatExtracting(WorkloadChange::getNotes)
                    .containsExactly("its disks are disposable: all but this image's and the one before are deleted");
        }
    }

    @Test
    void aDiskThatIsNotDisposableAddsNothingToTheFingerprint() {
        assertThat(Workloads.fingerprint(guest(new Vm(null, List.of(), null, false, Firmware.AUTO, false))
                        .build()))
                .isEqualTo(Workloads.fingerprint(guest(null).build()));
    }

    @Test
    void aVmRestartsOnlyIfItsDependencyPublishesOtherPorts() {
        var guest = guest(null).setDependsOn(List.of("db"));
        Plan before = plan(service("db", 1), guest);

        assertThat(between(before, plan(service("db", 2), guest)).getChanges())
                .extracting(WorkloadChange::getWorkload)
                .containsExactly("db");
        assertThat(between(before, plan(onPort(5432, service("db", 1)), guest)).getChanges())
                .contains(new WorkloadChange(
                        "vm", List.of(), true, List.of("restarts because the address of db changes")));
    }

    @Test
    void everyFieldOfAWorkloadIsAccountedFor() {
        // Whoever adds a field decides in Fields whether it restarts an instance, and then counts it here.
        assertThat(Workload.getClassSchema().getFields()).hasSize(30);
    }

    @Test
    void aStoredContainerIsUnchangedByTheDefaultsOfANewPlanAndChangedByDecliningThem() {
        String stored = Workloads.fingerprint(service("web", 1).build());
        HealthCheck.Builder check = HealthCheck.newBuilder();

        assertThat(Workloads.fingerprint(service("web", 1)
                        .setInit(true)
                        .setHealth(check.setKind(CheckKind.IMAGE).build())
                        .build()))
                .isEqualTo(stored);
        assertThat(Workloads.fingerprint(service("web", 1).setInit(false).build()))
                .isNotEqualTo(stored);
        assertThat(Workloads.fingerprint(service("web", 1)
                        .setHealth(check.setKind(CheckKind.DISABLED).build())
                        .build()))
                .isNotEqualTo(stored);
    }

    @Test
    void aStoredFingerprintStillMatches() {
        assertThat(Workloads.fingerprint(
                        database("db", 1).setEnv(Map.of("A", "1")).build()))
                .isEqualTo("c931e8951f84851fdd891457940ae0bc");
    }

    private static Workload.Builder guest(Vm vm) {
        return service("vm", 1).setType(WorkloadType.VM).setVm(vm);
    }

    private static Preview between(Plan current, Plan target) {
        PlanDiff diff = PlanComparison.between(
                AvroMapping.fromAvro(dev.slipway.orchestrator.plan.Plan.class, current),
                AvroMapping.fromAvro(dev.slipway.orchestrator.plan.Plan.class, target),
                Map.of());
        var verdict = new Verdict(
                "",
                null,
                null,
                false,
                new dev.slipway.orchestrator.deployment.Preview(
                        diff, List.of(), List.of(), List.of(), List.of(), RollbackJobs.NONE),
                List.of());
        return ((dev.slipway.schemas.view.Verdict) AvroMapping.toAvro(verdict)).getPreview();
    }
}
