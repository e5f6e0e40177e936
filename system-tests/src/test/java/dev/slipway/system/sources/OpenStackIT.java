package dev.slipway.system.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Runs in the profile {@code openstack}, which CONTRIBUTING.md explains. */
@SystemTest
class OpenStackIT {

    private static final short BOOT_SIGNATURE = 0x55AA;
    private static final String TEMPLATE = """
            heat_template_version: 2018-08-31
            parameters:
              value: {type: string}
              key: {type: string, default: none, constraints: [{length: {max: 10}}]}
              fail: {type: boolean, default: false}
              seconds: {type: number, default: 0}
            resources:
              steady: {type: OS::Heat::TestResource}
              thing:
                type: OS::Heat::TestResource
                properties:
                  value: {get_param: value}
                  fail: {get_param: fail}
                  action_wait_secs: {create: {get_param: seconds}, update: {get_param: seconds}}
            outputs:
              value: {value: {get_attr: [thing, output]}}
              key: {value: {get_param: key}}
            """;

    @AutoClose
    private static OpenStack cloud;

    /** Signs in to Keystone, and finds the services in its catalog. */
    @AutoClose
    private static Worker guarded;

    @AutoClose
    private static Worker open;

    @BeforeAll
    static void start(Platform platform) throws Exception {
        cloud = new OpenStack();
        String file = "--slipway.node.openstack.clouds-file=" + cloud.cloudsFile();
        String grant = "--slipway.node.openstack.environments=*";
        guarded = platform.join(file, grant, "--slipway.node.openstack.cloud=guarded");
        open = platform.join(file, grant, "--slipway.node.openstack.cloud=open");
    }

    @Test
    void anImageComesByNameOrIdAndIsPinnedToItsId(Environment shop) {
        String id = cloud.addImage("app: a&b", "#!/bin/sh\necho from glance\nexit\n" + "#".repeat(12 << 20));

        Deployment byName = shop.deploy(image("app: a&b").on(guarded));
        byName.awaitLog("from glance");
        assertThat(byName.events("message")).contains("Verifying Glance's SHA-512");
        assertThat(byName.logs()).doesNotContain("one connection");
        assertThat(shop.pinned(1, "web").path("revision").asString()).isEqualTo(id);

        String twin = cloud.addImage("app: a&b", "#!/bin/sh\necho the twin\n");
        assertThat(shop.submit(image("app: a&b").on(guarded)).failsWith("ARTIFACT_NOT_FOUND"))
                .contains("several", id, twin);
        shop.deploy(image(twin).on(open)).awaitLog("the twin");
    }

    @Test
    void anImageThatIsMissingEmptyOrDamagedSaysSo(Environment shop) throws IOException {
        assertThat(shop.submit(image("nothing").on(open)).failsWith("ARTIFACT_NOT_FOUND"))
                .contains("found none");
        assertThat(shop.submit(image(cloud.addImage("queued", "")).on(open)).failsWith("ARTIFACT_NOT_FOUND"))
                .contains("no data");

        String damaged = cloud.addImage("damaged", "whole");
        Files.writeString(cloud.dataOf(damaged), "wrong");
        assertThat(shop.submit(image(damaged).on(open)).failsWith("CHECKSUM_MISMATCH"))
                .contains("SHA-512");
    }

    @Test
    void oneStackIsCreatedUpdatedPutBackKeptAndPurged(Environment shop) throws IOException {
        Files.writeString(
                Files.createDirectories(guarded.data().resolve("secrets/" + shop.name()))
                        .resolve("key"),
                "hunter2");
        Workload stack = stack(shop).on(guarded).with("secrets", Map.of("key", "key"));

        Deployment created = shop.deploy(stack.with("parameters", Map.of("value", "one")));
        assertThat(created.events("message"))
                .containsSubsequence("thing: CREATE_IN_PROGRESS", "thing: CREATE_COMPLETE");
        created.awaitLog("Output key: *****");
        String id = find(shop).path("id").asString();
        JsonNode shown = cloud.heat().read(pathOf(find(shop))).at("/stack/parameters");
        assertThat(shown.path("key").asString()).isEqualTo("******");
        assertThat(shown.path("value").asString()).isEqualTo("one");
        assertThat(cloud.heat().read(pathOf(find(shop)) + "/environment").toString())
                .doesNotContain("hunter2");

        Deployment updated = shop.deploy(stack.with("parameters", Map.of("value", "two")));
        assertThat(updated.events("message"))
                .contains("thing: UPDATE_COMPLETE")
                .noneMatch(message -> message.contains("CREATE_"));
        assertThat(valueIn(shop)).isEqualTo("two");

        Deployment failed = shop.submit(stack.with("parameters", Map.of("value", "three", "fail", true)));
        assertThat(failed.failsWith("START_FAILED")).contains("UPDATE_FAILED", "Test Resource failed");
        assertThat(failed.read().path("rollback").asString()).isEqualTo("RESTORED");
        assertThat(shop.submit(stack.with("parameters", Map.of("value", "four", "valeu", "four")))
                        .failsWith("START_FAILED"))
                .contains("valeu");
        assertThat(valueIn(shop)).isEqualTo("two");
        assertThat(find(shop).path("id").asString()).isEqualTo(id);

        shop.accepted(shop.api().delete(shop.path())).succeeds();
        assertThat(valueIn(shop)).isEqualTo("two");

        Deployment deleted =
                shop.accepted(shop.api().delete(shop.path() + "?purge=true")).succeeds();
        assertThat(deleted.events("message")).contains("The stack is deleted");
        assertThat(find(shop).isMissingNode()).isTrue();
    }

    @Test
    void aStackThatWasThereBeforeOutlivesAFirstVersionThatFails(Environment shop) {
        cloud.heat()
                .post(
                        "/stacks",
                        Map.of(
                                "stack_name",
                                "slipway." + shop.name() + ".net.0",
                                "template",
                                TEMPLATE,
                                "tags",
                                "slipway-node-former",
                                "parameters",
                                Map.of("value", "theirs")))
                .expect(201);

        shop.submit(stack(shop).with("parameters", Map.of("value", "ours", "fail", true)))
                .failsWith("START_FAILED");

        assertThat(find(shop).path("tags")).extracting(JsonNode::asString).containsExactly("slipway-node-" + open.id());
    }

    @Test
    void aCancelDeletesANewStackAndPutsAnOldOneBack(Environment shop) {
        Workload slow = stack(shop).with("parameters", Map.of("value", "slow", "seconds", 600));

        cancelAt("thing: CREATE_IN_PROGRESS", shop.submit(slow));
        assertThat(find(shop).isMissingNode()).isTrue();

        shop.deploy(stack(shop).with("parameters", Map.of("value", "quick")));
        // Heat lets a resource that is under way finish, unless its stack is being deleted.
        cancelAt(
                "thing: UPDATE_IN_PROGRESS",
                shop.submit(slow.with("parameters", Map.of("value", "slow", "seconds", 10))));
        assertThat(find(shop).path("stack_status").asString()).isEqualTo("UPDATE_COMPLETE");
        assertThat(valueIn(shop)).isEqualTo("quick");
    }

    @Test
    void aWorkerThatIsKilledTakesUpItsRequestAndAStackThatIsDeletedComesBack(Environment shop) {
        Deployment creating = shop.submit(stack(shop).with("parameters", Map.of("value", "one", "seconds", 15)));
        creating.awaitLog("thing: CREATE_IN_PROGRESS");
        open.kill();
        open.start();

        creating.succeeds();
        JsonNode stack = find(shop);
        assertThat(stack.path("stack_status").asString()).isEqualTo("CREATE_COMPLETE");

        cloud.heat().delete(pathOf(stack)).expect(204);
        Patience.await("the stack is made anew")
                .until(
                        () -> find(shop),
                        found -> found.has("id") && !found.path("id").equals(stack.path("id")));
    }

    @Test
    void aStackThatHeatCannotDeleteFailsTheDeletion(Environment shop) {
        String template = TEMPLATE.replace(
                "steady: {type: OS::Heat::TestResource}",
                "steady: {type: OS::Heat::TestResource, properties: {action_wait_secs: {delete: 3600}}}");
        Workload stack = stack(shop)
                .withArtifact(
                        "url",
                        shop.hub().serve("stack.yaml", template.getBytes(UTF_8)).url());
        shop.deploy(stack.with("parameters", Map.of("value", "one")).with("stallTimeout", "15s"));

        assertThat(shop.accepted(shop.api().delete(shop.path() + "?purge=true")).failsWith("STALLED"))
                .contains("DELETE_IN_PROGRESS");
        assertThat(shop.outcome().status()).isEqualTo("DELETE_FAILURE");
    }

    /** Heat has no Nova here and so validates none of its resources. Their names are held to its own schemas instead. */
    @Test
    void theTemplateOfAPlansVmsHasOnlyPropertiesThatHeatKnows(Platform platform, Environment shop) throws Exception {
        // No guest boots from it, and without a health check none has to.
        byte[] blank = new byte[1 << 20];
        ByteBuffer.wrap(blank).putShort(510, BOOT_SIGNATURE);
        String disk = cloud.addImage("blank", blank);
        Map<String, Object> guest =
                Map.of("disk", "2Mi", "sshKeys", List.of("ssh-ed25519 AAAA"), "userData", "#!/bin/sh");
        Workload db = new Workload(
                        "db",
                        Map.of(
                                "type",
                                "vm",
                                "artifact",
                                Map.of("glance", disk),
                                "ports",
                                Map.of("sql", Map.of("target", 5432))))
                .on(open);
        shop.deploy(db, new Workload("web", db.fields()).with("vm", guest).with("dependsOn", List.of("db")));

        String template =
                platform.cli("history", shop.name(), 1, "--hot").succeeded().output();

        assertThat(template).contains("OS::Nova::Server", "default: " + disk, "db: node and nodeLabels");
        Path file = Files.writeString(Program.newFolder("hot").resolve("template.yaml"), template);
        String checker =
                Path.of(OpenStackIT.class.getResource("/check-hot.py").toURI()).toString();
        Program.system("/usr/bin/python3", checker, file.toString());
        Files.writeString(file, template.replace("volume_size", "volume_sise"));
        assertThatThrownBy(() -> Program.system("/usr/bin/python3", checker, file.toString()))
                .hasMessageContaining("volume_sise");
    }

    private static void cancelAt(String event, Deployment deployment) {
        deployment.awaitLog(event);
        deployment.cancel().expect(202);
        deployment.endsAs("CANCELLED");
    }

    private static Workload image(String idOrName) {
        return new Workload("web", Map.of("lifecycle", "job", "artifact", Map.of("glance", idOrName)));
    }

    private static Workload stack(Environment shop) {
        return new Workload("net", Map.of("type", "heat"))
                .withArtifact(
                        "url",
                        shop.hub().serve("stack.yaml", TEMPLATE.getBytes(UTF_8)).url())
                .on(open);
    }

    private static JsonNode find(Environment shop) {
        return cloud.heat()
                .read("/stacks?name=slipway." + shop.name() + ".net.0")
                .at("/stacks/0");
    }

    private static String pathOf(JsonNode stack) {
        return "/stacks/" + stack.path("stack_name").asString() + "/"
                + stack.path("id").asString();
    }

    private static String valueIn(Environment shop) {
        return cloud.heat()
                .read(pathOf(find(shop)) + "/outputs/value")
                .at("/output/output_value")
                .asString();
    }
}
