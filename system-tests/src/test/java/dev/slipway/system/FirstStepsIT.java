package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** What a newcomer does with the packaged client: from a project's folder to a running app, and back to nothing. */
@SystemTest
@Order(2)
class FirstStepsIT {

    private final Path project = Program.newFolder("project");
    private final Path plan = project.resolve("slipway.yaml");

    @Test
    void aNodeProjectDeploysAndThenSaysWhatChanges(Platform platform, Environment shop) throws IOException {
        Tools.find("node");
        write("package.json", "{\"scripts\": {\"start\": \"node server.js\"}}");
        write(".env", "KEY=hunter2");
        write("server.js", """
                const answer = (request, response) => response.end(require('fs').readdirSync('.').join(' '));
                require('http').createServer(answer).listen(process.env.PORT, process.env.HOST);
                """);

        assertThat(pageAfterInit(platform, shop)).contains("server.js").doesNotContain(".env", "slipway.yaml");
        assertThat(platform.cli("deploy", plan).succeeded().output())
                .contains("Nothing changed: " + shop.name() + " is still at version 1");

        Files.writeString(plan, "    update: {settle: 1s}\n", StandardOpenOption.APPEND);
        assertThat(platform.cli("deploy", plan).succeeded().output())
                .contains("is at version 2; nothing was restarted");
    }

    @Test
    void aPythonProjectDeploysWithoutItsVirtualEnvironment(Platform platform, Environment shop) throws IOException {
        write(".venv/pyvenv.cfg", "");
        Files.createSymbolicLink(project.resolve(".venv/python"), Tools.find("python3"));
        write("requirements.txt", "greeting\n");
        write(".packages/greeting.py", "TEXT = 'from a package'\n");
        write("main.py", """
                import greeting, os, wsgiref.simple_server
                def app(request, respond):
                    respond('200 OK', [])
                    return [greeting.TEXT.encode()]
                wsgiref.simple_server.make_server(os.environ['HOST'], int(os.environ['PORT']), app).serve_forever()
                """);

        assertThat(pageAfterInit(platform, shop)).isEqualTo("from a package");
    }

    @Test
    void aMavenProjectDeploys(Platform platform, Environment shop) throws IOException {
        write("pom.xml", "<project><artifactId>shop</artifactId><version>1.0</version></project>");
        Path source = write("src/main/java/Shop.java", """
                public class Shop {
                    public static void main(String[] args) throws Exception {
                        var address = new java.net.InetSocketAddress(System.getenv("HOST"), Integer.parseInt(System.getenv("PORT")));
                        var server = com.sun.net.httpserver.HttpServer.create(address, 0);
                        server.createContext("/", exchange -> {
                            exchange.sendResponseHeaders(200, 3);
                            exchange.getResponseBody().write("jar".getBytes());
                            exchange.close();
                        });
                        server.start();
                    }
                }
                """);
        tool("javac", "-d", project + "/target/classes", source.toString());
        tool("jar", "-cf", project + "/target/shop-1.0.jar", "-C", project + "/target/classes", ".");

        assertThat(pageAfterInit(platform, shop)).isEqualTo("jar");
    }

    @Test
    void aDockerfileDeploys(Platform platform, Environment shop) throws IOException {
        var whyNot = platform.api().read("/v1/nodes/local").at("/unavailableTypes/container");
        Tools.require(whyNot.isMissingNode(), whyNot.asString(""));
        Files.copy(Tools.find("busybox"), project.resolve("busybox"), StandardCopyOption.COPY_ATTRIBUTES);
        write("www/index.html", "built");
        write("Dockerfile", """
                FROM scratch
                COPY . /
                EXPOSE 8000
                CMD ["/busybox", "httpd", "-f", "-p", "8000", "-h", "/www"]
                """);

        assertThat(pageAfterInit(platform, shop)).isEqualTo("built");
    }

    @Test
    void aPlanIsValidatedWithNoServerAndOtherCommandsDoNotLoadTheParser() throws IOException {
        write("slipway.yaml", "workloads:\n  web:\n    artifact: {path: not/built.jar}\n    helth: {}\n");

        Run faulty = Program.run(Map.of(), "validate", plan, Program.example("hello.yaml"));
        Run help = Program.run(Map.of("SLIPWAY_JAVA_OPTS", "-verbose:class"), "--help");

        assertThat(faulty.exitCode()).isEqualTo(1);
        assertThat(faulty.output().lines())
                .containsExactly(
                        plan + ":4: workloads.web.helth: unknown key 'helth'; did you mean 'health'?",
                        plan + " has 1 fault",
                        Program.example("hello.yaml") + " is valid");
        assertThat(help.succeeded().output())
                .contains("ValidateCommand")
                .doesNotContain("dev.slipway.model", "lib/server");
    }

    @Test
    void aFailureSaysWhatServesAndDestroyAsksAtATerminal(Platform platform, Environment shop) throws IOException {
        Workload db = Workload.script("db", "exec sleep 600")
                .with("health", Map.of("minUptime", "100ms"))
                .with("volumes", Map.of("data", "data"));
        shop.deploy(db);
        write("slipway.yaml", Workload.planAsJson(db, Workload.crashing("web")));
        assertThat(platform.cli("deploy", plan, "-e", shop.name()).output())
                .contains("Still serving in " + shop.name() + ": db");

        ProcessBuilder destroy = Program.command(
                Map.of("SLIPWAY_DATA", platform.data().toString(), "TERM", "dumb"),
                List.of("destroy", shop.name(), "--purge"));
        destroy.command(Tools.find("script").toString(), "-qec", String.join(" ", destroy.command()), "/dev/null")
                .redirectInput(write("keys", "y\n").toFile());

        assertThat(Run.of(destroy, project.resolve("screen"))
                        .awaitExit()
                        .succeeded()
                        .output())
                .containsSubsequence(
                        "- db", "Would be deleted for good", "db/0/data", "[y/N]", shop.name() + " is deleted");
    }

    /** The client has its own list of these, since it cannot load the servers' classes. */
    @Test
    void theServersOptionsAreThoseThatAreCompleted() {
        String script = Program.run(Map.of(), "completion", "bash").succeeded().output();
        for (String command : List.of(
                "up",
                "node",
                "gateway",
                "orchestrator",
                "service install",
                "backup",
                "restore",
                "doctor",
                "load-bundle",
                "leave-cluster")) {
            String help = Program.run(Map.of("SLIPWAY_CACHE", ""), (Object[]) (command + " --help").split(" "))
                    .succeeded()
                    .output();
            String function = script.substring(script.indexOf(
                    "function _picocli_slipway_" + command.replace(' ', '_').replace("-", "") + "()"));

            assertThat(matches("(?<=')--[a-z-]+", function.substring(0, function.indexOf("\n}"))))
                    .as(command)
                    .hasSameElementsAs(matches("(?m)(?<=^ {6}|^  -h, )--[a-z-]+", help));
        }
    }

    private String pageAfterInit(Platform platform, Environment environment) throws IOException {
        assertThat(platform.cli("init", project, "-e", environment.name())
                        .succeeded()
                        .output())
                .contains("slipway deploy " + plan);
        // Other tests' nodes come and go on the shared platform.
        Files.writeString(plan, "    node: local\n", StandardOpenOption.APPEND);
        platform.cli("deploy", plan).succeeded();
        return Api.at(environment.address("web")).get("/").text();
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(project.resolve(name).getParent());
        return Files.writeString(project.resolve(name), text);
    }

    private static void tool(String name, String... arguments) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    private static List<String> matches(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
    }
}
