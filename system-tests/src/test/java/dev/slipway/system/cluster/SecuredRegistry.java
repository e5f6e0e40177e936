package dev.slipway.system.cluster;

import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A registry behind nginx, which wants TLS and a password, and lets nobody but the orchestrator change anything. */
final class SecuredRegistry implements AutoCloseable {

    private final Path folder = Program.newFolder("registry");
    private final int port = Program.freePort();
    private final int innerPort = Program.freePort();
    private final Run nginx;
    private EmbeddedRegistry registry;

    /** Until it is started, nginx answers that it is away. */
    SecuredRegistry(Certificates certificates) throws IOException {
        Files.write(
                folder.resolve("users"),
                Stream.of(Account.values())
                        .map(account -> account.user() + ":{PLAIN}" + account.password())
                        .toList());
        nginx = startNginx(folder, """
                map "$remote_user $request_method $uri" $forbidden {
                    "~^orchestrator " 0;
                    "~ GET " 0;
                    "~ POST /subjects/[^/]+$" 0;
                    default 1;
                }
                server {
                    listen 127.0.0.1:%d ssl;
                    ssl_certificate "%s";
                    ssl_certificate_key "%s";
                    auth_basic registry;
                    auth_basic_user_file users;
                    location / {
                        if ($forbidden) { return 403; }
                        proxy_pass http://127.0.0.1:%d;
                    }
                }
                """.formatted(port, certificates.certificate(), certificates.key(), innerPort));
    }

    static Run startNginx(Path folder, String servers) throws IOException {
        Files.writeString(folder.resolve("nginx.conf"), """
                daemon off;
                master_process off;
                pid nginx.pid;
                events {}
                http {
                    access_log access.log;
                    client_body_temp_path body;
                    proxy_temp_path proxy;
                    fastcgi_temp_path fastcgi;
                    uwsgi_temp_path uwsgi;
                    scgi_temp_path scgi;
                    %s
                }
                """.formatted(servers));
        Run nginx = Command.of(folder, "nginx").start("-p", ".", "-e", "stderr", "-c", "nginx.conf");
        nginx.awaitWhileAlive("nginx has started", () -> Files.exists(folder.resolve("nginx.pid")));
        return nginx;
    }

    String url() {
        return "https://127.0.0.1:" + port;
    }

    void start() {
        registry = EmbeddedRegistry.start(folder.resolve("subjects"), innerPort);
    }

    @Override
    public void close() {
        nginx.kill();
        if (registry != null) {
            registry.close();
        }
    }
}
