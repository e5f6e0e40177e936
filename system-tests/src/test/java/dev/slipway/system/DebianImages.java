package dev.slipway.system;

import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** PostgreSQL, Redis and nginx from this machine's Debian packages, with the users, volumes and entrypoints of the official images. */
final class DebianImages {

    private static final String POSTGRES = """
            #!/bin/sh -e
            if [ "$(id -u)" = 0 ]; then
                chown -R postgres:postgres "$PGDATA" /var/run/postgresql
                chmod 700 "$PGDATA"
                exec gosu postgres "$0" "$@"
            fi
            if [ ! -s "$PGDATA/PG_VERSION" ]; then
                initdb --no-sync --auth=scram-sha-256 --auth-local=trust --pwfile="$POSTGRES_PASSWORD_FILE"
                echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
                echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
            fi
            exec "$@"
            """;

    private static final String REDIS = """
            #!/bin/sh -e
            if [ "$(id -u)" = 0 ]; then
                chown -R redis .
                exec gosu redis "$0" "$@"
            fi
            exec "$@"
            """;

    private final Path folder = Program.newFolder("debian-images");
    private final Registry registry;
    private final byte[] base;

    DebianImages(Registry registry) throws IOException, InterruptedException {
        Stream.of("dpkg", "gosu", "redis-server", "nginx", "pg_lsclusters").forEach(Tools::find);
        this.registry = registry;
        try (InputStream script = DebianImages.class.getResourceAsStream("/debian-layer.sh")) {
            Files.copy(script, folder.resolve("debian-layer.sh"));
        }
        base = layer("""
                sh debian-layer.sh layer.tar gosu
                mkdir -p root/bin root/etc root/data root/var/lib/postgresql/data root/var/run/postgresql root/var/log/nginx root/var/lib/nginx
                mkdir -m 1777 root/tmp
                cp /bin/busybox root/bin
                for applet in $(busybox --list); do [ -e root/bin/$applet ] || ln -s busybox root/bin/$applet; done
                printf '%s\\n' root:x:0:0::/root:/bin/sh postgres:x:999:999::/:/bin/sh redis:x:998:998::/:/bin/sh nginx:x:101:101::/:/bin/sh >root/etc/passwd
                printf '%s\\n' root:x:0: postgres:x:999: redis:x:998: nginx:x:101: >root/etc/group
                tar -rf layer.tar --owner=0 --group=0 -C root .
                """);
    }

    String postgres() throws IOException, InterruptedException {
        String version = String.valueOf(Stream.of(new File("/usr/lib/postgresql").list())
                .max(Comparator.naturalOrder())
                .orElseThrow());
        return push(
                "postgres",
                "postgresql-%1$s postgresql-client-%1$s tzdata".formatted(version),
                POSTGRES,
                Map.of(
                        "Env",
                                List.of(
                                        "PATH=/usr/lib/postgresql/" + version + "/bin:/usr/sbin:/usr/bin:/bin",
                                        "PGDATA=/var/lib/postgresql/data"),
                        "Cmd", List.of("postgres"),
                        "StopSignal", "SIGINT",
                        "Volumes", Map.of("/var/lib/postgresql/data", Map.of()),
                        "ExposedPorts", Map.of("5432/tcp", Map.of())));
    }

    String redis() throws IOException, InterruptedException {
        return push(
                "redis",
                "redis-server redis-tools",
                REDIS,
                Map.of(
                        "Cmd",
                        List.of("redis-server"),
                        "WorkingDir",
                        "/data",
                        "Volumes",
                        Map.of("/data", Map.of()),
                        "ExposedPorts",
                        Map.of("6379/tcp", Map.of())));
    }

    /** Its master stays root, and its workers do not. */
    String nginx() throws IOException, InterruptedException {
        return push(
                "nginx",
                "nginx",
                "#!/bin/sh\nexec \"$@\"\n",
                Map.of(
                        "Cmd",
                        List.of("nginx", "-g", "daemon off; user nginx;"),
                        "StopSignal",
                        "SIGQUIT",
                        "ExposedPorts",
                        Map.of("80/tcp", Map.of())));
    }

    private String push(String tag, String packages, String entrypoint, Map<String, Object> config)
            throws IOException, InterruptedException {
        Files.writeString(folder.resolve("entrypoint"), entrypoint);
        byte[] own = layer("sh debian-layer.sh layer.tar " + packages
                + "; tar -rf layer.tar --owner=0 --group=0 --mode=755 entrypoint");
        Map<String, Object> whole = new HashMap<>(config);
        whole.put("Entrypoint", List.of("/entrypoint"));
        return registry.push(tag, whole, List.of(base, own)).name();
    }

    private byte[] layer(String script) throws IOException, InterruptedException {
        Program.system("sh", "-ec", "cd \"$0\"\n" + script, folder.toString());
        return Files.readAllBytes(folder.resolve("layer.tar"));
    }
}
