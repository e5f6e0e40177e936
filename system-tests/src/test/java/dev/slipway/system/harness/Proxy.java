package dev.slipway.system.harness;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A real nginx or Traefik on loopback, with the settings that {@code deploy/proxies} recommends. */
public final class Proxy implements AutoCloseable {

    public static final String NGINX_MAIN = """
            daemon off;
            master_process off;
            pid nginx.pid;
            events {}
            http {
                access_log off;
                client_body_temp_path body;
                proxy_temp_path proxy;
                fastcgi_temp_path fastcgi;
                uwsgi_temp_path uwsgi;
                scgi_temp_path scgi;
                include nginx.conf;
            }
            """;

    private final Path folder = Program.newFolder("proxy");
    private final int port = Program.freePort();
    private final List<String> command;
    private @Nullable Run run;

    private Proxy(String... command) {
        this.command = List.of(command);
    }

    /** In front of the gateway. It cuts a response that is silent for the given time, such as {@code 3s}. */
    public static Proxy nginx(Platform platform, String readTimeout) {
        return nginx(portOf(platform.api()), readTimeout, "");
    }

    /** It ends TLS with this certificate. */
    public static Proxy nginxWithTls(Platform platform, Path certificate, Path key) {
        return nginx(
                portOf(platform.api()), "65m", " ssl; ssl_certificate " + certificate + "; ssl_certificate_key " + key);
    }

    /** In front of several gateways, of which it asks the first while that answers. */
    public static Proxy nginxBeforeGateways(String first, String second) {
        return nginx(portOf(new Api(first)) + "; server 127.0.0.1" + portOf(new Api(second)) + " backup", "65m", "");
    }

    private static Proxy nginx(String upstream, String readTimeout, String afterPort) {
        var proxy = new Proxy(Tools.find("nginx").toString(), "-p", ".", "-e", "stderr", "-c", "main.conf");
        Unchecked.get(() -> Files.writeString(proxy.folder.resolve("main.conf"), NGINX_MAIN));
        proxy.configure(
                "nginx.conf", Map.of(":7480", upstream, ":8080", ":" + proxy.port + afterPort, "65m", readTimeout));
        proxy.start();
        return proxy;
    }

    /** In front of an app, with one worker that keeps its connections to that. */
    public static Proxy nginxBefore(String address) {
        var proxy = new Proxy(Tools.find("nginx").toString(), "-p", ".", "-e", "stderr", "-c", "main.conf");
        Unchecked.get(() -> Files.writeString(proxy.folder.resolve("main.conf"), NGINX_MAIN));
        Unchecked.get(() -> Files.writeString(proxy.folder.resolve("nginx.conf"), """
                upstream app { server %s; keepalive 128; }
                server {
                    listen 127.0.0.1:%d;
                    location / {
                        proxy_pass http://app;
                        proxy_http_version 1.1;
                        proxy_set_header Connection "";
                        proxy_set_header X-Forwarded-For $remote_addr;
                    }
                }
                """.formatted(address, proxy.port)));
        proxy.start();
        return proxy;
    }

    /** In front of the port http of the environment's workload web. */
    public static Proxy traefik(Environment environment) {
        var proxy = new Proxy(Tools.find("traefik").toString(), "--configFile=traefik.yaml");
        String token = environment
                .api()
                .post(
                        "/v1/tokens",
                        Map.of("subject", "traefik", "role", "read", "environments", List.of(environment.name())))
                .expect(201)
                .json()
                .path("token")
                .asString();
        proxy.configure(
                "traefik.yaml",
                Map.of(
                        ":7480",
                        portOf(environment.api()),
                        ":8000",
                        ":" + proxy.port,
                        "shop",
                        environment.name(),
                        "READ_TOKEN",
                        token));
        proxy.configure("traefik-routers.yaml", Map.of("shop", environment.name()));
        proxy.start();
        return proxy;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    public long pid() {
        return requireNonNull(run).pid();
    }

    /** Also after {@link #stop}, on the same port. */
    public void start() {
        Path output = folder.resolve("output.txt");
        var builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()));
        builder.environment().clear();
        run = new Run(Unchecked.get(builder::start), output);
        run.awaitWhileAlive("the proxy listens", () -> Program.listens(port));
    }

    /** Cuts every connection through it. */
    public void stop() {
        if (run != null) {
            run.kill();
        }
    }

    @Override
    public void close() {
        stop();
    }

    private void configure(String name, Map<String, String> replacements) {
        Unchecked.get(() -> {
            String text = Files.readString(Path.of(System.getProperty("slipway.proxies"), name));
            assertThat(text).contains(replacements.keySet());
            String any = replacements.keySet().stream().map(Pattern::quote).collect(Collectors.joining("|"));
            return Files.writeString(
                    folder.resolve(name),
                    Pattern.compile(any).matcher(text).replaceAll(found -> replacements.get(found.group())));
        });
    }

    private static String portOf(Api api) {
        return ":" + URI.create(api.url()).getPort();
    }
}
