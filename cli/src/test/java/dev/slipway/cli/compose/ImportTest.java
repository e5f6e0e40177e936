package dev.slipway.cli.compose;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportTest {

    @TempDir
    Path folder;

    private final Map<String, String> shell = new HashMap<>();
    private Import made;

    @Test
    void aServiceKeepsItsProgramItsPortsItsCheckAndItsLimits() throws IOException {
        read("""
                name: My_Shop
                services:
                  web:
                    image: shop:2
                    entrypoint: /bin/run --name "a b"
                    command: [--port, 010]
                    user: 1000
                    working_dir: /srv
                    environment: [MODE=no, "EMPTY=", URL=a=b]
                    ports: [22:22, "8000-8001:80-81", 53:53/udp, 9000, {target: 443, published: "8443", name: https}]
                    healthcheck: {test: curl -f localhost, interval: 1m30s, start_period: 10m}
                    stop_grace_period: 1.5s
                    deploy:
                      replicas: 3
                      resources: {limits: {cpus: '0.50', memory: 1.5g}}
                      placement: {constraints: [node.labels.region == eu]}
                      update_config: {parallelism: 2}
                """);

        assertThat(made.environment()).isEqualTo("my-shop");
        assertThat(made.remarks()).isEmpty();
        assertThat(workload("web"))
                .isEqualTo(
                        "{type:container,artifact:{image:shop:2},command:[/bin/run,--name,a b],args:[--port,010],user:1000,workingDir:/srv,"
                                + "env:{MODE:no,EMPTY:,URL:a=b},health:{command:[/bin/sh,-c,curl -f localhost],interval:90s,timeout:30s,startTimeout:870s},stopTimeout:1500ms,"
                                + "replicas:3,resources:{cpu:0.5,memory:1536Mi},nodeLabels:{region:eu},update:{batch:2},"
                                + "ports:{tcp-22:{target:22,published:22},tcp-80:{target:80,published:8000},tcp-81:{target:81,published:8001},"
                                + "udp-53:{target:53,published:53,protocol:udp},tcp-9000:{target:9000},https:{target:443,published:8443}}}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            $SET-${SET}x              | a-ax
            ${UNSET:-b}${EMPTY:-c}    | bc
            ${UNSET-b}${EMPTY-c}      | b
            ${UNSET:-${EMPTY:-$SET}}! | a!
            ${SET:+d}${EMPTY:+e}${EMPTY+f} | df
            $$SET $${SET} $ 5$        | $SET ${SET} $ 5$
            $FILED $QUOTED $LITERAL   | shell a.1 $SET
            """)
    void variablesAreFilledInAsComposeDoes(String written, String value) throws IOException {
        shell.putAll(Map.of("SET", "a", "EMPTY", "", "FILED", "shell"));
        write(
                ".env",
                "\uFEFFFILED=file\r\nexport ONE=1 # a comment\r\nQUOTED=\"$SET.${ONE}\"\r\nLITERAL='$SET'\r\nALONE\r\n");

        read("services: {web: {image: a, environment: {A: '%s'}}}".formatted(written));

        assertThat(field("web", "env")).isEqualTo("{A:" + value + "}");
    }

    @Test
    void passwordsAndKeysFromOtherFilesStayOutOfThePlan() throws IOException {
        write(".env", "DB_PASSWORD=hunter2\nDB_USER=shop\n");
        write("web.env", "API_TOKEN=t0ken\nQUEUE=amqp://q:letmein@mq\nAUTH_ENABLED=true\nMODE=overridden\n");
        write("pg.txt", "s3cret\n");
        write("tls/key.pem", "-----BEGIN PRIVATE KEY-----\nabc\n");

        read("""
                services:
                  web:
                    image: a
                    env_file: [web.env, {path: none.env, required: false}]
                    environment: ["URL=postgres://$DB_USER:$DB_PASSWORD@db/shop", MODE=live]
                    secrets: [pg, {source: outer, target: /etc/outer}]
                    volumes: [./tls:/tls:ro]
                secrets: {pg: {file: pg.txt}, outer: {external: true}}
                """);

        assertThat(field("web", "env"))
                .isEqualTo(
                        "{API_TOKEN:${secret:API_TOKEN},QUEUE:${secret:QUEUE},AUTH_ENABLED:true,URL:postgres://shop:${secret:DB_PASSWORD}@db/shop,MODE:live}");
        assertThat(field("web", "files"))
                .isEqualTo(
                        "{/etc/outer:${secret:outer},/run/secrets/pg:${secret:pg},/tls/key.pem:${secret:web-tls-key.pem}}");
        assertThat(made.secrets())
                .containsEntry("DB_PASSWORD", "hunter2")
                .containsEntry("pg", "s3cret\n")
                .hasSize(5);
        assertThat(made.unknownSecrets()).containsExactly("outer");
    }

    @Test
    void servicesKnowThoseOnTheirNetworksByEachOfTheirNames() throws IOException {
        read("""
                services:
                  proxy: {image: a, networks: [front], command: --to http://my_app:3000/}
                  my_app:
                    image: a
                    networks: [front, back]
                    depends_on: {db: {condition: service_healthy}, migrate: {condition: service_completed_successfully}}
                  migrate: {image: a, networks: [back], depends_on: [db]}
                  db:
                    image: a
                    container_name: shop-db
                    networks: {back: {aliases: [postgres]}}
                    ports: ["127.0.0.1:5432:5432"]
                networks: {front: , back: }
                """);

        assertThat(field("proxy", "links")).isEqualTo("{my_app:my-app}");
        assertThat(workload("my-app"))
                .contains(
                        "dependsOn:[db,migrate]",
                        "expose:[image,3000]",
                        "links:{my_app:my-app,postgres:db,proxy:proxy,shop-db:db}");
        assertThat(workload("migrate")).contains("lifecycle:job").doesNotContain("expose");
        assertThat(workload("db")).contains("expose:[image,5432]").doesNotContain("ports");
        assertThat(made.remarks())
                .singleElement()
                .asString()
                .contains("compose.yaml:12: services.db.ports[0]: is not published");
    }

    @Test
    void eachKindOfMountBecomesFilesOrAVolumeOrIsNamed() throws IOException {
        write("app/Dockerfile", "FROM node\nWORKDIR /code\nCOPY . .\n");
        write("app/src/main.js", "run()");
        write("app/site.conf", "listen 80");
        write("uploads/.gitkeep", "");

        read("""
                services:
                  web:
                    build: {context: app, target: live, args: {MODE: live}}
                    image: shop
                    volumes:
                      - ./app/src:/code/src
                      - ./app/site.conf:/etc/site.conf:ro
                      - ./uploads:/uploads
                      - {type: volume, source: shared_data, target: /data/}
                      - /var/run/docker.sock:/var/run/docker.sock
                  worker: {image: shop, volumes: [shared_data:/data]}
                volumes: {shared_data: }
                """);

        assertThat(field("web", "artifact"))
                .isEqualTo("{build:{path:app,target:live,env:{MODE:live}}}")
                .isEqualTo(field("worker", "artifact"));
        assertThat(field("web", "files")).isEqualTo("{/etc/site.conf:listen 80}");
        assertThat(field("web", "volumes")).isEqualTo("{shared-data:/data,uploads:/uploads}");
        assertThat(String.join("\n", made.remarks()))
                .containsSubsequence(
                        ":6: ",
                        "copies these files",
                        ":7: ",
                        "is copied",
                        ":8: ",
                        "becomes a volume",
                        ":10: ",
                        "left out",
                        ":11: ",
                        "does not share");
    }

    @Test
    void whateverHasNoEquivalentIsListedWithItsLineAtAnyDepth() throws IOException {
        read("""
                version: "3.8"
                x-common: &common
                  image: a
                  privileged: true
                services:
                  web:
                    <<: *common
                    environment: {A: $UNSET}
                    deploy:
                      resources:
                        limits: {pids: 5}
                    ports: [{target: 80, mode: host}]
                  debug: {image: a, profiles: [tools], cap_add: [ALL]}
                volumes:
                  data: {driver: nfs}
                models: {}
                """);

        assertThat(made.remarks())
                .map(remark -> remark.replaceFirst(".*yaml:(\\d+: \\S+).*", "$1"))
                .containsExactly(
                        "4: services.web.privileged:",
                        "8: UNSET",
                        "11: services.web.deploy.resources.limits.pids:",
                        "12: services.web.ports[0].mode:",
                        "13: services.debug:",
                        "15: volumes.data.driver:",
                        "16: models:");
    }

    @Test
    void noPartOfASecretGetsIntoThePlanOrItsRemarksUnannounced() throws IOException {
        write(".env", "DB_PASSWORD=opensesame\nNPM_TOKEN=announced\n");
        write("web.env", """
        API_KEY=LEAK-${DB_PASSWORD}
        SECRET_KEY=ab$cdLEAK-x
        DB_PW=LEAK
        SLACK_WEBHOOK_URL=https://chat.example/LEAK
        Db=Host=db;Password=LEAK
        TZ: Europe/Berlin
        """);
        write(".env.local", "A=LEAK");
        write("config.php", "$db = 'opensesame';");

        read("""
        services:
          web:
            build: {context: ., args: [NPM_TOKEN]}
            environment: {P: $DB_PASSWORD}
            env_file: web.env
            volumes: [./.env.local:/app/.env.local, ./config.php:/app/config.php]
        """);

        assertThat(workload("web") + made.remarks())
                .contains("TZ:Europe/Berlin", "NPM_TOKEN is written into the plan", "a $ in SECRET_KEY")
                .doesNotContain("LEAK", "opensesame");
    }

    @Test
    void aServiceThatAnotherDialsStaysOneAndKeepsItsNameAndItsPort() throws IOException {
        read("""
        services:
          broker: {image: a, restart: "no"}
          web:
            image: a
            hostname: broker
            user: "${UID}:${GID}"
            environment: {REDIS_HOST: broker, REDIS_PORT: 6380}
            ports: ["10000-10200:10000-10200/udp"]
        """);

        assertThat(workload("broker")).contains("expose:[image,6380]").doesNotContain("job");
        assertThat(workload("web")).contains("links:[broker]", "user:0,");
        assertThat(made.remarks().toString()).contains("is not reached as broker", "at most 100 ports");
    }

    @Test
    void aWritableFolderKeepsWhatIsAddedToItAlsoIfItHasFiles() throws IOException {
        write("uploads/state.json", "{}");

        read("services: {web: {image: a, volumes: [./uploads:/uploads]}}");

        assertThat(workload("web")).contains("volumes:{uploads:/uploads}", "/uploads/state.json");
    }

    @Test
    void filesThatIncludeExtendAndOverrideEachOtherAreMergedAndKeepTheirOwnFolders() throws IOException {
        write("parts/base.yaml", "services: {base: {build: ., command: [a], environment: [A=1, B=1], ports: [80]}}");
        write("parts/db.yaml", "services: {db: {image: 'pg:$TAG', networks: [own]}}\nnetworks: {own: {}}");
        write("parts/.env", "TAG=16");
        Path over = write("prod.yaml", "services: {web: {command: [b], environment: {B: 2}, ports: !reset []}}");

        read("include: [parts/db.yaml]\nservices: {web: {extends: {file: parts/base.yaml, service: base}}}", over);

        assertThat(workload("web")).isEqualTo("{type:container,artifact:{build:{path:parts}},args:[b],env:{A:1,B:2}}");
        assertThat(field("db", "artifact")).isEqualTo("{image:pg:16}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {image: '${TAG:?name a tag}'}       | :2: TAG is not set. name a tag
            {image: '${TAG'}                    | :2: a ${ is never closed
            {image: a, ports: [http]}           | :2: services.web.ports[0]: expected a port
            {image: a, command: 'say "hi'}      | :2: services.web.command: a quote is never closed
            {image: a, depends_on: [db]}        | :2: services.web.depends_on.db: there is no such service
            {image: a, secrets: [db]}           | :2: services.web.secrets[0]: the top-level 'secrets' has no 'db'
            {image: a, networks: [bak]}         | :2: services.web.networks.bak: the top-level 'networks' has no 'bak'
            {image: a, volumes: ['dta:/x']}     | :2: services.web.volumes[0]: the top-level 'volumes' has no 'dta'
            {image: a, restart: allways}        | :2: services.web.restart: expected no, always
            {image: a, working_dir: app}        | :2: services.web.working_dir: expected an absolute path
            {depends_on: {web: {condition: up}}, image: a} | :2: services.web.depends_on.web.condition: expected one of
            {image: a, env_file: none.env}      | none.env
            {image: a, image: b}                | :2: a key comes twice
            {extends: web}                      | :2: expected a service to extend
            {ports: [80]}                       | :2: services.web: expected 'image' or 'build'
            {image: [}                          | :2: this is not YAML
            &a {image: a, x: *a}                | too deep
            """)
    void aFaultIsNamedWithItsLine(String service, String message) {
        assertThatThrownBy(() -> read("services:\n  web: " + service))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aFileAsWindowsSavesItGivesTheSamePlan() throws IOException {
        String text = "services:\n  web:\n    image: a\n    command: >\n      say Grüße\n";
        read(text);
        Import clean = made;

        Files.writeString(
                folder.resolve("compose.yaml"), "\uFEFF" + text.replace("\n", "\r\n"), StandardCharsets.UTF_16LE);

        assertThat(Import.of(new Import.Request(
                        List.of(folder.resolve("compose.yaml")), List.of(), Set.of(), shell, folder)))
                .isEqualTo(clean);
    }

    private void read(String text, Path... overrides) throws IOException {
        List<Path> files = Stream.concat(Stream.of(write("compose.yaml", text)), Stream.of(overrides))
                .toList();
        made = Import.of(new Import.Request(files, List.of(), Set.of(), shell, folder));
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    private String workload(String name) {
        return Json.of(made.workloads()).get(name).toCompactText().replace("\"", "");
    }

    private String field(String workload, String key) {
        return Json.of(made.workloads()).get(workload).get(key).toCompactText().replace("\"", "");
    }
}
