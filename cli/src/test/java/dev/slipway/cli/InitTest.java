package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.api.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InitTest {

    private static final String BOOT =
            "<dependencies><dependency><artifactId>spring-boot-starter-web</artifactId></dependency></dependencies>"
                    + "<build><plugins><plugin><artifactId>spring-boot-maven-plugin</artifactId></plugin></plugins></build>";

    @AutoClose
    private ScriptedGateway gateway;

    private Path project;
    private ScriptedGateway.Result result;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        gateway = new ScriptedGateway();
        project = Files.createDirectory(folder.resolve("My Shop"));
    }

    @Test
    void aSpringBootProjectGetsItsJarAndIsToldItsPort() throws IOException {
        write(
                "pom.xml",
                "\uFEFF"
                        + pom(
                                "shop",
                                "<parent><artifactId>boot</artifactId><version>4</version></parent><version>1.2</version>"
                                        + BOOT));
        write("mvnw", "");

        assertThat(plan()).isEqualTo("""
                # Written by 'slipway init' for a Maven project (Spring Boot).
                # Before each deployment: ./mvnw package
                environment: my-shop
                workloads:
                  web:
                    artifact:
                      path: target/shop-1.2.jar # what Maven builds
                    env:
                      SERVER_ADDRESS: "${SLIPWAY_HOST}"
                      SERVER_PORT: "${PORT_HTTP}"
                    ports:
                      http: {} # a free port. {stable: 8080} gives it an address that stays
                    health: {tcp: http} # or a page, as in {http: /healthz}
                """);
        assertThat(result.out())
                .startsWith("Found a Maven project (Spring Boot).\n")
                .endsWith("Next:\n  (cd '%1$s' && ./mvnw package)\n  slipway deploy '%1$s/slipway.yaml'\n"
                        .formatted(project));
        assertThat(gateway.requests).isEmpty();
    }

    @Test
    void eachModuleThatRunsBecomesAWorkload() throws IOException {
        String parent = "<parent><version>${revision}</version></parent>";
        write(
                "pom.xml",
                pom(
                        "all",
                        "<packaging>pom</packaging><properties><revision>2.0</revision></properties><modules><module>api</module><module>core</module><module>site</module><module>.</module></modules>"));
        write("api/pom.xml", pom("Shop_API", parent + BOOT));
        write("core/pom.xml", pom("core", parent));
        write(
                "site/pom.xml",
                pom(
                        "site",
                        parent
                                + "<packaging>war</packaging><build><finalName>${project.artifactId}</finalName></build>"));

        assertThat(plan())
                .contains("  shop-api:\n", "path: api/target/Shop_API-2.0.jar", "path: site/target/site.war")
                .doesNotContain("core");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            maven-jar-plugin      | <mainClass>a.B</mainClass>                                 | path: target/shop-1.jar
            maven-shade-plugin    | <mainClass>a.B</mainClass><finalName>all</finalName>       | path: target/all.jar
            maven-assembly-plugin | <mainClass>a.B</mainClass><execution>single</execution>    | shop-1-jar-with-dependencies.jar
            quarkus-maven-plugin  |                                                            | [java, -jar, quarkus-run.jar]
            maven-compiler-plugin |                                                            | [java, -cp, ".:shop-1.jar", com.example.Main]
            """)
    void thePluginTellsWhatMavenBuilds(String plugin, String settings, String expected) throws IOException {
        write(
                "pom.xml",
                pom(
                        "shop",
                        "<version>1</version><build><plugins><plugin><artifactId>" + plugin + "</artifactId>" + settings
                                + "</plugin></plugins></build>"));
        write(
                "src/main/java/com/example/Main.java",
                "public static void main(String[] a) { System.getenv(\"PORT\"); }");

        assertThat(plan()).contains(expected, "PORT: \"${PORT_HTTP}\"");
    }

    @Test
    void aNodeProjectIsUploadedWithoutItsPlanAndItsVariables() throws IOException {
        write(
                "package.json",
                "\uFEFF{\"scripts\": {\"start\": \"node dist/a.js\", \"build\": \"tsc\"},\r\n\"dependencies\": {\"express\": \"5\"}}");
        write("package-lock.json", "{}");
        write("src/a.ts", "app.listen(process.env.PORT ?? 3000)");
        write(".env", "KEY=hunter2");

        assertThat(plan()).contains("npm ci && npm run build", "command: [node, dist/a.js]", "PORT: \"${PORT_HTTP}\"");
        assertThat(Files.readAllLines(project.resolve(".slipwayignore"))).contains(".env", "slipway.yaml");
        assertThat(result.err()).contains("secret import my-shop").doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            app.listen(3000)                     | http: {published: 3000}
            const port = 4000; app.listen(port)  | http: {published: 4000}
            const { PORT } = process.env         | http: {} #
            connect({port: 5432})                | # ports: {http: {}}
            """)
    void thePortIsWhatTheCodeShows(String code, String expected) throws IOException {
        write("package.json", "{\"scripts\": {\"start\": \"DEBUG=1 node index.js\"}}");
        write("index.js", code);
        write("node_modules/a/index.js", "process.env.PORT");

        assertThat(plan()).contains("command: [npm, run, start]", expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            flask    | app.py           | app = Flask(__name__)                 | flask, --app, "app:app", run
            gunicorn | shop/__init__.py | def create_app(): return Flask('a')   | "shop:create_app()"]
            fastapi  | src/api/main.py  | api: FastAPI = FastAPI()              | uvicorn, "api.main:api"
            fastapi  | main.py          | app = FastAPI()                       | -r requirements.txt uvicorn
            gunicorn | manage.py        | ('DJANGO_SETTINGS_MODULE', 'my.prod') | my.wsgi]
            gunicorn | Procfile         | web: gunicorn a:b -b :$PORT           | "exec python3 -m gunicorn a:b -b :$PORT"
            requests | bot.py           | print(1)                              | [python3, bot.py]
            requests | bot/__main__.py  | print(1)                              | [python3, -m, bot]
            """)
    void aPythonProjectIsStartedAsItsFrameworkIs(String requirement, String file, String code, String expected)
            throws IOException {
        write("requirements.txt", requirement + "==1\r\n");
        write(file, code + "\r\n");
        write("my-env/pyvenv.cfg", "");

        assertThat(plan()).contains(expected, "--target .packages -r requirements.txt", "PYTHONPATH");
        assertThat(Files.readAllLines(project.resolve(".slipwayignore"))).contains("my-env");
    }

    @Test
    void theDependenciesOfAPyprojectAreInstalledByName() throws IOException {
        write(
                "pyproject.toml",
                "[project]\ndependencies = [\n  \"fastapi[standard]>=1\", # it's the \"web\"\n  'uvicorn',\n]\n");
        write("main.py", "app = FastAPI()\n");

        assertThat(plan()).contains("--target .packages 'fastapi[standard]>=1' uvicorn\n");
    }

    @Test
    void aDockerfileGivesThePortsAndVolumesOfItsLastStage() throws IOException {
        write("Dockerfile", """
                \uFEFFFROM node AS tools
                EXPOSE 9229
                from --platform=linux/amd64 debian as base
                ARG PORT=8080
                VOLUME ["/var/lib/shop"]
                FROM base
                # EXPOSE 1
                expose 9443 \\
                  ${PORT} 53/udp $UNKNOWN
                """.replace("\n", "\r\n"));

        assertThat(plan())
                .contains(
                        "build: {path: .}",
                        "http: {target: 8080}",
                        "tcp-9443: {target: 9443}",
                        "udp-53: {target: 53, protocol: udp}",
                        "health: {tcp: http}",
                        "var-lib-shop: /var/lib/shop")
                .doesNotContain("9229", "tcp-1:");
    }

    @Test
    void aComposeProjectIsImportedWithItsOverrideAndWithoutItsSecrets() throws IOException {
        write(
                "compose.yaml",
                "services:\n  web:\n    build: .\n    cap_add: [NET_ADMIN]\n    environment: {DB_PASSWORD: '${DB_PASSWORD}'}\n");
        write("compose.override.yaml", "services:\n  db: {image: postgres}\n");
        write("Dockerfile", "FROM scratch");
        write(".env", "DB_PASSWORD=hunter2");

        assertThat(plan()).contains("image: postgres", "cap_add: left out").doesNotContain("hunter2");
        assertThat(result.out()).contains("-e my-shop --set-secrets");
        assertThat(result.err()).contains("There is also Dockerfile. For a plan from that, add --from dockerfile.");
    }

    @Test
    void aComposeFileThatBuildsNothingYieldsToTheApp() throws IOException {
        write("compose.yaml", "services: {db: {image: postgres}}");
        write("main.py", "print(1)");

        assertThat(plan()).contains("[python3, main.py]");
        Files.delete(project.resolve("slipway.yaml"));
        assertThat(plan("--from", "compose")).contains("image: postgres");
    }

    @Test
    void aPlanElsewhereHasPathsFromThere() throws IOException {
        write("Containerfile", "FROM scratch");
        Path plan = project.resolveSibling("live.yaml");

        var json = gateway.run("init", project.toString(), "-o", plan.toString(), "-e", "007", "--json");

        assertThat(plan).content().contains("environment: \"007\"", "{path: \"My Shop\", dockerfile: Containerfile}");
        assertThat(Json.tryParse(json.out().getBytes(UTF_8)).orElseThrow().texts("written"))
                .containsExactly(plan.toString());
    }

    @Test
    void nothingIsOverwritten() throws IOException {
        write("main.py", "print(1)");
        write(".slipwayignore", "mine");
        String first = plan();

        var again = gateway.run("init", project.toString(), "-e", "other");

        assertThat(again.code()).isEqualTo(1);
        assertThat(again.err()).contains("slipway.yaml exists");
        assertThat(project.resolve("slipway.yaml")).hasContent(first);
        assertThat(project.resolve(".slipwayignore")).hasContent("mine");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            README.md        | hello      | expected a Compose file, a Dockerfile, pom.xml, package.json
            pom.xml          | <project>  | cannot read
            pom.xml          | <project/> | nothing in it to run
            package.json     | {          | it is not JSON
            package.json     | {}         | add a 'start' script
            requirements.txt | flask      | not what starts it
            Dockerfile       | RUN true   | expected a FROM line
            """)
    void whatCannotBeRunIsExplainedAndNothingIsWritten(String file, String text, String message) throws IOException {
        write(file, text);

        var refused = gateway.run("init", project.toString());

        assertThat(refused.code()).isEqualTo(1);
        assertThat(refused.err()).contains(message);
        assertThat(project.toFile().list()).containsExactly(file);
    }

    /** The plan that is written, which must have no fault and no warning. */
    private String plan(String... options) throws IOException {
        result = gateway.run(Stream.concat(Stream.of("init", project.toString()), Stream.of(options))
                .toArray(String[]::new));
        assertThat(result.code()).as(result.err()).isZero();
        Path plan = project.resolve("slipway.yaml");
        assertThat(gateway.run("validate", plan.toString()))
                .isEqualTo(new ScriptedGateway.Result(0, plan + " is valid\n", ""));
        return Files.readString(plan);
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(project.resolve(name).getParent());
        Files.writeString(project.resolve(name), text);
    }

    private static String pom(String artifactId, String rest) {
        return "<project xmlns='http://maven.apache.org/POM/4.0.0'><artifactId>" + artifactId + "</artifactId>" + rest
                + "</project>";
    }
}
