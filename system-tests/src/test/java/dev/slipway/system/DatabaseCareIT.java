package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Receiver;
import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What docs/how-to/keep-a-database.md and docs/notifications.md show, with a real PostgreSQL on linked nodes. */
@SystemTest
@Order(2)
class DatabaseCareIT {
    private static final String PLAN = """
        workloads:
          db:
            type: container
            artifact: {image: "%1$s"}
            nodeLabels: {role: db}
            env: {POSTGRES_PASSWORD_FILE: /run/password}
            files: {/run/password: "${secret:db-password}"}
            ports: {pg: {target: 5432}}
            volumes: {data: /var/lib/postgresql/data}
            health: {command: [pg_isready, -h, 127.0.0.1], interval: 1s}
            update: {settle: 0s, grace: 0s}
          backup:
            type: container
            lifecycle: job
            schedule: {cron: "*/15 * * * * *", timeZone: Europe/Berlin}
            timeout: 30m
            artifact: {image: "%1$s"}
            command: [sh, -c, "pg_dump -Fc -f /backups/new shop && mv /backups/new /backups/shop.dump"]
            dependsOn: [db]
            nodeLabels: {role: db}
            env: {PGHOST: db, PGUSER: postgres}
            secrets: {PGPASSWORD: db-password}
            volumes: {backups: /backups}
        """;
    private static final String ROWS =
            "select count(*) || ' ' || md5(string_agg(id || encode(noise, 'hex'), '' order by id)) from orders";

    private final Path folder = Program.newFolder("database");
    private Platform platform;

    @Test
    void aScheduledBackupRunsItsFailureIsToldADumpIsRestoredAndTheDataMoves(Hub hub) throws Exception {
        Tools.require(Registry.isInstalled(), "install docker-registry and busybox-static");
        try (var registry = new Registry();
                var receiver = new Receiver();
                Platform up = Platform.start(
                        "database",
                        "--expose",
                        "127.0.0.1:" + Program.freePort(),
                        "--slipway.node.allow-containers=false");
                Worker one = link(up, registry);
                Worker two = link(up, registry)) {
            platform = up;
            Environment shop = up.environment("shop", hub);
            JsonNode whyNot = up.api().read("/v1/nodes/" + one.id()).at("/unavailableTypes/container");
            Tools.require(whyNot.isMissingNode(), whyNot.asString(""));
            Path plan = Files.writeString(
                    folder.resolve("shop.yaml"), PLAN.formatted(new DebianImages(registry).postgres()));
            try {
                receiver.trust(up.cli("notifications", "add", receiver.url(), "--json")
                        .succeeded()
                        .json()
                        .path("secret")
                        .asString());
                up.api().post("/v1/environments", Map.of("name", "shop"));
                up.api().put(shop.path() + "/secrets/db-password", "hunter2").expect(201);
                up.cli("deploy", plan, "-e", "shop").succeeded();

                // There is no such database yet.
                JsonNode failure = receiver.await("run.failed").path("data");
                assertThat(failure.path("workload").asString()).isEqualTo("backup");
                assertThat(failure.path("exitCode").asInt()).isOne();
                assertThat(up.cli("logs", failure.path("id").asString())
                                .succeeded()
                                .output())
                        .contains("database \"shop\" does not exist");

                sql("postgres", "create database shop");
                sql(
                        "shop",
                        "create table orders as select id, sha256(id::text::bytea) noise from generate_series(1, 50000) id");
                String rows = sql("shop", ROWS);
                assertThat(rows).startsWith("50000 ");
                Instant filled = Instant.now();
                await("a backup has every row")
                        .until(() -> shop.api()
                                .read(shop.path() + "/runs")
                                .path("items")
                                .valueStream()
                                .anyMatch(run -> run.path("state").asString().equals("SUCCEEDED")
                                        && Instant.parse(
                                                        run.path("scheduledFor").asString())
                                                .isAfter(filled)));

                Path archive = folder.resolve("backups.tar.gz");
                up.cli("volume", "export", "shop", "backup/backups", archive).succeeded();
                Program.system("tar", "-xf", archive.toString(), "-C", folder.toString(), "./shop.dump");
                sql("shop", "drop table orders");
                Run.of(
                                client("exec", "shop", "db", "--", "pg_restore", "-U", "postgres", "-d", "shop")
                                        .redirectInput(
                                                folder.resolve("shop.dump").toFile()),
                                folder.resolve("restore.out"))
                        .awaitExit()
                        .succeeded();
                assertThat(sql("shop", ROWS)).isEqualTo(rows);

                Run abandoned = up.startCli("exec", "shop", "db", "--", "sh", "-c", "echo started; exec sleep 6001");
                abandoned.awaitOutput("started");
                abandoned.kill();
                await("the command has ended with its client")
                        .until(() -> ProcessHandle.allProcesses()
                                .noneMatch(process ->
                                        process.info().commandLine().orElse("").endsWith("sleep 6001")));

                String other = nodeOfDb(shop).equals(one.id()) ? two.id() : one.id();
                assertThat(up.cli("volume", "move", "shop", "db", "--to", other)
                                .succeeded()
                                .output())
                        .contains("db/0 is moved to " + other);
                assertThat(nodeOfDb(shop)).isEqualTo(other);
                assertThat(sql("shop", ROWS)).isEqualTo(rows);
                assertThat(throughAForward("select count(*) from orders")).isEqualTo("50000");
                assertThat(up.cli("run", "shop", "backup", "--", "psql", "-Atc", "select count(*) from orders", "shop")
                                .succeeded()
                                .output())
                        .contains("50000");
                assertThat(shop.outcome()).isEqualTo(new Environment.Outcome("DEPLOYED", 1));
            } finally {
                if (shop.api().get(shop.path()).status() == 200) {
                    shop.accepted(shop.api().delete(shop.path() + "?purge=true"))
                            .succeeds();
                }
            }
        }
    }

    private static Worker link(Platform platform, Registry registry) throws IOException {
        return platform.link(
                "--label",
                "role=db",
                "--slipway.node.registries.lend-logins-to=shop",
                "--slipway.node.registries.docker-config=" + registry.dockerConfig());
    }

    private static String nodeOfDb(Environment shop) {
        return shop.instances("db").get(0).path("node").asString();
    }

    private String sql(String database, String statement) {
        return platform.cli("exec", "shop", "db", "--", "psql", "-U", "postgres", "-Atc", statement, database)
                .succeeded()
                .output()
                .strip();
    }

    private String throughAForward(String statement) {
        int port = Program.freePort();
        Run forward = platform.startCli("forward", "shop", "db", "pg", "--local", port);
        try {
            forward.awaitOutput("leads to");
            var psql = new ProcessBuilder(
                    "psql", "-XAtc", statement, "postgres://postgres:hunter2@127.0.0.1:" + port + "/shop");
            return Run.of(psql, folder.resolve("psql.out"))
                    .awaitExit()
                    .succeeded()
                    .output()
                    .strip();
        } finally {
            forward.stop();
        }
    }

    private ProcessBuilder client(Object... arguments) {
        return Program.command(Map.of("SLIPWAY_DATA", platform.data().toString()), List.of(arguments));
    }
}
