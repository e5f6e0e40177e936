package dev.slipway.node.driver.process;

import static dev.slipway.node.Hub.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.Fixtures;
import dev.slipway.node.Hub;
import dev.slipway.node.driver.DriverContract;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.schemas.plan.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WarTest extends DriverContract {

    @Override
    protected List<Class<?>> beans() {
        return List.of(ProcessDriver.class);
    }

    @Override
    protected Map<String, String> settings() {
        String classPath = Stream.of(System.getProperty("java.class.path").split(":"))
                .filter(entry -> entry.matches(".*/(war-runner|org/apache/tomcat|ecj|jakarta.annotation-api)/.*"))
                .collect(Collectors.joining(":"));
        return Map.of("allow-processes", "true", "tomcat.class-path", classPath);
    }

    @Override
    protected Workload.Builder service() throws IOException {
        return inMood("plain");
    }

    @Override
    protected Workload.Builder stubborn() throws IOException {
        return inMood("stubborn");
    }

    @Override
    protected Workload.Builder brief() throws IOException {
        return inMood("brief");
    }

    @Test
    void anApplicationIsServedUnderItsContextPathOnItsOnlyPortAndGetsToTidyUp() throws Exception {
        Execution execution = run(service()
                .setPorts(Map.of("web", Fixtures.DYNAMIC_PORT))
                .setArgs(List.of("--context-path=/shop/"))
                .build());

        assertThat(awaitPage("web", "/shop/")).isEqualTo("welcome");
        execution.stop(LONG);
        assertThat(output()).contains("tidied up");
    }

    @Test
    void aWarForTheOldServletApiIsConverted() throws Exception {
        String page = "<% javax.servlet.http.HttpServletRequest asked = request; %><%= asked.getMethod() %>";

        run(war(Map.of("WEB-INF/web.xml", bytes("<web-app/>"), "index.jsp", bytes(page)))
                .build());

        assertThat(awaitPage("http", "/")).isEqualTo("GET");
    }

    @Test
    void anApplicationThatCannotStartEndsItsJvmAndSaysWhy() throws Exception {
        assertThat(run(inMood("broken").build()).awaitExit(LONG)).contains(new Exit(1, false));
        assertThat(output()).contains("no database", "did not start");
    }

    @Test
    void anArgumentThatMeansNothingIsNotIgnored() throws Exception {
        assertThat(run(service().setArgs(List.of("-Xmx1g")).build()).awaitExit(LONG))
                .contains(new Exit(2, false));
        assertThat(output()).contains("JDK_JAVA_OPTIONS");
    }

    @Test
    void aWarWithoutAPortFailsBeforeAnythingStarts() {
        assertThatThrownBy(() -> prepare(service().setPorts(Map.of()).build()))
                .hasMessageContaining("ports: {http: {}}");
    }

    @Test
    void aCommandTakesThePlaceOfTomcat() throws Exception {
        run(service().setPorts(Map.of()).setCommand(List.of("ls")).build()).awaitExit(LONG);

        assertThat(output()).isEqualTo("shop.war\n");
    }

    private String awaitPage(String port, String path) {
        URI page = URI.create("http://" + published(port).address() + path);
        return Fixtures.soon().ignoreException(ConnectException.class).until(() -> read(page), text -> true);
    }

    private static String read(URI page) throws IOException {
        try (InputStream body = page.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private Workload.Builder inMood(String mood) throws IOException {
        String listener = SampleListener.class.getName().replace('.', '/') + ".class";
        try (InputStream code = SampleListener.class.getResourceAsStream("/" + listener)) {
            return war(Map.of("WEB-INF/classes/" + listener, code.readAllBytes(), "index.html", bytes("welcome")))
                    .setEnv(Map.of("MOOD", mood, "JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"));
        }
    }

    private Workload.Builder war(Map<String, byte[]> files) throws IOException {
        return Fixtures.webApp(hub.serve("shop.war", Hub.zip(files)));
    }
}
