package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.api.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretCommandsTest {

    @AutoClose
    private ScriptedGateway gateway;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
    }

    @Test
    void aValueIsSentAsItIsAndTheWorkloadsWithTheOldOneAreNamed() {
        var result = gateway.answer(200, secret("db", "'web'"))
                .input(" {hunter2 é\n")
                .run("secret", "set", "-e", "shop", "db");

        assertThat(result.out()).isEqualTo("db is at version 2\nStill running with an old value: web\n");
        assertThat(result.err()).contains("--restart", "slipway restart shop web");
        assertThat(lines()).containsExactly("PUT /v1/environments/shop/secrets/db");
        assertThat(gateway.requests.get(0).text()).isEqualTo(" {hunter2 é\n");
    }

    @Test
    void anEmptyValueAndAnOverlongOneAreNotSent() {
        assertThat(gateway.input("\n").run("secret", "set", "shop", "db").err()).contains("found none");
        assertThat(gateway.input("x".repeat(65_537))
                        .run("secret", "set", "shop", "db")
                        .err())
                .contains("longer than 64.0 KiB");
        assertThat(gateway.requests).isEmpty();
    }

    @Test
    void anImportRestartsEachWorkloadOnceAndPrintsOneDocument() {
        gateway.answer(200, secret("A", "'web','api'")).answer(200, secret("B", "'web'"));
        restart("SUCCEEDED");
        restart("SUCCEEDED");

        var result = gateway.input("A=hunter2\nEMPTY=\nB=\"hunter3\\n\"\n")
                .run("secret", "import", "shop", "-", "--restart", "--json");

        assertThat(result.code()).isZero();
        Json printed = Json.tryParse(result.out().getBytes(UTF_8)).orElseThrow();
        assertThat(printed.list("items")).hasSize(2);
        assertThat(printed.list("deployments")).hasSize(2);
        assertThat(result.err()).isEqualTo("<stdin>:2: skipped EMPTY, which is empty\n");
        assertThat(result.out()).doesNotContain("hunter");
        assertThat(gateway.requests.get(1).text())
                .as("the gateway drops one line end")
                .isEqualTo("hunter3\n\n");
        assertThat(lines())
                .filteredOn(line -> line.startsWith("POST"))
                .containsExactly(
                        "POST /v1/environments/shop/workloads/api/restart",
                        "POST /v1/environments/shop/workloads/web/restart");
    }

    @Test
    void aRestartThatFailsKeepsTheValueFromTheOtherWorkloads() {
        gateway.answer(200, secret("db", "'api','web'"));
        restart("FAILED");

        var result = gateway.input("hunter2").run("secret", "set", "shop", "db", "--restart");

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.err()).contains("Not restarted yet", "slipway restart shop web");
        assertThat(lines()).noneMatch(line -> line.contains("/web/"));
    }

    @Test
    void aFileWithAFaultSetsNothingAndShowsNoValue(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("my .env"), "A=fine\nhunter2\nhunter3=\nB='hunter4\n");

        var result = gateway.run("secret", "import", "shop", file.toString(), "--json");

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.err()).contains("nothing was set", file + ":2: ", file + ":4: ");
        assertThat(result.out() + result.err()).doesNotContain("hunter");
        assertThat(gateway.requests).isEmpty();
    }

    @Test
    void anImportOfNothingFails() {
        var result = gateway.input("# all gone\n").run("secret", "import", "shop", "-");

        assertThat(result).isEqualTo(new ScriptedGateway.Result(1, "", "slipway: found no NAME=VALUE in <stdin>\n"));
    }

    @Test
    void anImportThatIsCutShortSaysHowFarItCame() {
        var result = gateway.answer(201, secret("A", ""))
                .answer(409, "{'detail':'No room.'}")
                .input("A=1\nB=2\nC=3")
                .run("secret", "import", "shop", "-");

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.err()).contains("Stopped at B, with 1 of 3 set", "No room.");
    }

    @Test
    void theListAndARemovalNameTheUsers() {
        String secrets = "{'items':[" + secret("db", "'web'") + "]}";

        var list = gateway.answer(200, "{'items':[{'name':'shop'}]}")
                .answer(200, secrets)
                .run("secret", "list");
        var removal = gateway.answer(200, secrets).answer(204, "").run("secret", "remove", "shop", "db");

        assertThat(list.out()).containsPattern("db +2 +ada +api, web +web\n");
        assertThat(removal.out()).isEqualTo("Removed db\nStill named by: api, web\n");
        assertThat(lines()).endsWith("DELETE /v1/environments/shop/secrets/db");
    }

    @Test
    void aRotationFailsIfASecretCannotBeRead() {
        var whole =
                gateway.answer(200, "{'key':2,'resealed':3,'unreadable':[]}").run("secret", "rotate-key");
        var partial = gateway.answer(200, "{'key':3,'resealed':2,'unreadable':['shop/db']}")
                .run("secret", "rotate-key", "--json");

        assertThat(whole).isEqualTo(new ScriptedGateway.Result(0, "Sealed 3 secrets with key 2\n", ""));
        assertThat(partial.code()).isEqualTo(1);
        assertThat(partial.err()).contains("set them again: shop/db");
        assertThat(lines()).containsOnly("POST /v1/secrets/rotate-key");
    }

    private void restart(String end) {
        String deployment = "{'id':'d1','environment':'shop','kind':'RESTART','state':";
        gateway.answer(202, deployment + "'QUEUED'}")
                .answer(200, "event:status\ndata:" + deployment + "'" + end + "','revision':9}\n\n");
    }

    private List<String> lines() {
        return gateway.requests.stream()
                .map(request -> request.line().replaceFirst("\\?.*", ""))
                .toList();
    }

    private static String secret(String name, String outdated) {
        return "{'name':'" + name + "','version':2,'updatedBy':'ada','users':['api','web'],'outdated':[" + outdated
                + "]}";
    }
}
