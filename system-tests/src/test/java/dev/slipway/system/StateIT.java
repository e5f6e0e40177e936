package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Volumes, secrets and jobs: what a version does not own. */
@SystemTest
class StateIT {

    @Test
    void aVolumeOutlivesAFailedUpdateAndADeletionAndGoesWithPurge(Environment shop) throws IOException {
        Workload db = shop.app("db").with("volumes", Map.of("data", "data"));
        shop.deploy(db);
        Path row = Files.writeString(
                Path.of(shop.ask("db").env().get("VOLUME_DATA")).resolve("row"), "kept");

        Deployment broken = shop.submit(db.with("command", List.of("/bin/sh", "-c", "exit 3")));
        assertThat(broken.endsAs("FAILED").path("rollback").asString()).isEqualTo("RESTORED");
        shop.accepted(shop.api().delete(shop.path())).succeeds();
        assertThat(row).hasContent("kept");

        shop.accepted(shop.api().delete(shop.path() + "?purge=true")).succeeds();
        assertThat(row.getParent()).doesNotExist();
    }

    @Test
    void aRestartPicksUpAChangedSecretWithoutANewVersion(Platform platform, Environment shop) throws IOException {
        Path secret = Files.createDirectories(platform.data().resolve("secrets").resolve(shop.name()))
                .resolve("password");
        Files.writeString(secret, "the first password");
        shop.deploy(shop.app("web").with("secrets", Map.of("PASSWORD", "password")));
        assertThat(shop.ask("web").env()).containsEntry("PASSWORD", "the first password");

        Files.writeString(secret, "the second password");
        shop.accepted(shop.api().post(shop.path() + "/workloads/web/restart")).succeeds();

        assertThat(shop.ask("web").env()).containsEntry("PASSWORD", "the second password");
        assertThat(shop.outcome()).isEqualTo(new Environment.Outcome("DEPLOYED", 1));
    }

    @Test
    void aFailureShowsNoSecretAndNoSignature(Platform platform, Environment shop) throws IOException {
        Path folder = Files.createDirectories(platform.data().resolve("secrets").resolve(shop.name()));
        Files.writeString(folder.resolve("password"), "hush-password");
        Deployment leaking = shop.submit(Workload.script("web", "echo the password is $PASSWORD; exit 1")
                .with("secrets", Map.of("PASSWORD", "password")));
        Deployment missing = shop.submit(shop.app("web")
                .with(
                        "artifact",
                        Map.of(
                                "url",
                                shop.hub()
                                        .url("/missing?signature=hush-signature")
                                        .replace("://", "://me:hush-login@"))));

        assertThat(leaking.failsWith("EXITED")).contains("the password is");
        assertThat(missing.failsWith("ARTIFACT_NOT_FOUND")).contains("/missing");
        for (Deployment deployment : List.of(leaking, missing)) {
            for (String part : List.of("", "/events", "/logs")) {
                assertThat(shop.api().get(deployment.path() + part).expect(200).text())
                        .doesNotContain("hush");
            }
        }
        assertThat(Files.readString(platform.data().resolve("logs/slipway.log")))
                .doesNotContain("hush");
    }

    @Test
    void aJobRunsBeforeItsDependentsAndNotAgainUntilItChanges(Environment shop) {
        Workload migrate = Workload.script("migrate", "cat step.txt")
                .with("lifecycle", "job")
                .with("files", Map.of("step.txt", "migrated ${SLIPWAY_ENVIRONMENT}\n"));
        shop.deploy(migrate, shop.app("web", "1").with("dependsOn", List.of("migrate")));
        AppReport first = shop.ask("web");

        shop.deploy(migrate, shop.app("web", "2").with("dependsOn", List.of("migrate")));

        assertThat(shop.ask("web")).isNotEqualTo(first);
        assertThat(shop.instances("migrate"))
                .extracting(instance -> instance.path("stage").asString())
                .containsExactly("COMPLETED");
        Patience.await("the job's output arrives")
                .untilAsserted(
                        () -> assertThat(shop.api().get(shop.path() + "/logs").text())
                                .containsOnlyOnce("migrated " + shop.name()));
    }
}
