package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A Compose project of real programs, from its import to an update of each. */
@SystemTest
@Order(2)
class ComposeImportIT {

    private static final String COMPOSE = """
            services:
              db:
                image: ${POSTGRES}
                command: postgres -c max_connections=${CONNECTIONS:-20}
                environment:
                  POSTGRES_PASSWORD_FILE: /run/secrets/db-password
                secrets: [db-password]
                volumes: [db_data:/var/lib/postgresql/data]
                healthcheck:
                  test: [CMD-SHELL, pg_isready -h 127.0.0.1 -U postgres]
                  interval: 2s
                restart: unless-stopped
              cache:
                image: ${REDIS}
                command: redis-server --appendonly yes --protected-mode no --maxclients ${CONNECTIONS:-20}0
                volumes: [cache_data:/data]
              migrate:
                image: ${POSTGRES}
                entrypoint: [sh, -c, 'psql "$$DATABASE_URL" -c "create table if not exists visits (at timestamp)"']
                env_file: app.env
                depends_on:
                  db: {condition: service_healthy}
              shop_app:
                build:
                  context: app
                  args: [POSTGRES, REDIS]
                env_file: app.env
                depends_on:
                  migrate: {condition: service_completed_successfully}
                deploy:
                  update_config: {monitor: 0s}
              proxy:
                image: ${NGINX}
                ports: ["${PORT}:80"]
                volumes: [./nginx.conf:/etc/nginx/nginx.conf:ro]
                cap_add: [NET_ADMIN]
            volumes:
              db_data:
              cache_data:
            secrets:
              db-password: {environment: DB_PASSWORD}
            """;

    private static final String DOCKERFILE = """
            ARG POSTGRES
            ARG REDIS
            FROM $REDIS AS redis
            FROM $POSTGRES
            COPY --from=redis /usr/bin/redis-cli /usr/bin/
            COPY --from=redis /lib/ /lib/
            COPY . /www/cgi-bin/
            RUN chmod +x /www/cgi-bin/visit
            USER 1000
            ENTRYPOINT ["httpd", "-f", "-p", "8000", "-h", "/www"]
            """;

    private static final String VISIT = """
            #!/bin/sh
            printf 'Content-Type: text/plain\\n\\n'
            echo %s $(psql "$DATABASE_URL" -qAtc 'insert into visits values (now()); select count(*) from visits') \\
                $(redis-cli -h cache incr visits) $(psql "$DATABASE_URL" -Atc 'show max_connections') $(ls /www/cgi-bin)
            """;

    private final Path project = Program.newFolder("shop");
    private final int port = Program.freePort();

    @Test
    void postgresRedisAndNginxRunFromAnImportedFileAndKeepTheirDataThroughAnUpdate(Hub hub) throws Exception {
        Tools.require(Registry.isInstalled(), "install docker-registry and busybox-static");
        try (var registry = new Registry();
                Platform platform = Platform.start(
                        "compose",
                        "--slipway.node.registries.lend-logins-to=shop",
                        "--slipway.node.registries.docker-config=" + registry.dockerConfig())) {
            JsonNode whyNot = platform.api().read("/v1/nodes/local").at("/unavailableTypes/container");
            Tools.require(whyNot.isMissingNode(), whyNot.asString(""));
            Environment shop = platform.environment("shop", hub);
            writeProject(new DebianImages(registry));
            try {
                assertThat(importAndDeploy(platform)).contains("services.proxy.cap_add: left out");
                assertThat(project.resolve("plan.yaml")).content().doesNotContain("hunter2");
                assertThat(visit()).isEqualTo("one 1 1 20 Dockerfile visit");
                assertThat(usersOf(platform, "postgres", "redis-server", "nginx: worker"))
                        .hasSize(3)
                        .doesNotContain("root");
                JsonNode proxy = shop.instances("proxy").get(0).path("generation");

                Files.writeString(project.resolve(".env"), "CONNECTIONS=30\n", StandardOpenOption.APPEND);
                Files.writeString(project.resolve("app/visit"), VISIT.formatted("two"));
                importAndDeploy(platform);

                assertThat(visit()).isEqualTo("two 2 2 30 Dockerfile visit");
                assertThat(shop.instances("proxy").get(0).path("generation"))
                        .as("nginx looked the name up once")
                        .isEqualTo(proxy);
            } finally {
                if (shop.api().get(shop.path()).status() == 200) {
                    shop.accepted(shop.api().delete(shop.path() + "?purge=true"))
                            .succeeds();
                }
            }
        }
    }

    private void writeProject(DebianImages images) throws Exception {
        Files.writeString(project.resolve("compose.yaml"), COMPOSE);
        Files.writeString(
                project.resolve(".env"),
                "POSTGRES=%s\nREDIS=%s\nNGINX=%s\nPORT=%d\nDB_PASSWORD=hunter2\n"
                        .formatted(images.postgres(), images.redis(), images.nginx(), port));
        Files.writeString(
                project.resolve("app.env"), "DATABASE_URL=postgres://postgres:${DB_PASSWORD}@db:5432/postgres\n");
        Files.writeString(
                project.resolve("nginx.conf"),
                "events {}\nhttp { server { location / { proxy_pass http://shop_app:8000/cgi-bin/; } } }\n");
        Path app = Files.createDirectory(project.resolve("app"));
        Files.writeString(app.resolve("Dockerfile"), DOCKERFILE);
        Files.writeString(app.resolve("visit"), VISIT.formatted("one"));
        Files.writeString(app.resolve(".dockerignore"), "*.key\n");
        Files.writeString(app.resolve("deploy.key"), "private");
    }

    private String importAndDeploy(Platform platform) throws IOException {
        Path plan = project.resolve("plan.yaml");
        Files.deleteIfExists(plan);
        String said = platform.cli("import", project.resolve("compose.yaml"), "-o", plan, "-e", "shop", "--set-secrets")
                .succeeded()
                .output();
        Run deployed = platform.cli("deploy", plan, "--detach", "--json").succeeded();
        new Deployment(platform.api(), deployed.json().path("id").asString()).succeeds();
        return said;
    }

    private String visit() {
        return Api.at("127.0.0.1:" + port).get("/visit").expect(200).text().strip();
    }

    /** For each of these programs, the user that this platform's containers run it as. */
    private static List<String> usersOf(Platform platform, String... programs) {
        return Stream.of(programs)
                .flatMap(program -> ProcessHandle.allProcesses()
                        .filter(process -> read(process, "cmdline").startsWith(program)
                                && read(process, "mountinfo")
                                        .contains(platform.data().toString()))
                        .map(process -> read(process, "status").matches("(?s).*\\nUid:\\s+0\\s.*") ? "root" : program)
                        .distinct())
                .toList();
    }

    private static String read(ProcessHandle process, String file) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid(), file), StandardCharsets.ISO_8859_1);
        } catch (IOException gone) {
            return "";
        }
    }
}
