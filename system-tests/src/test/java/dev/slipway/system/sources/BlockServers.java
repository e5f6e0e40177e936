package dev.slipway.system.sources;

import static dev.slipway.system.harness.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Tools;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A real Redis and a real MinIO on loopback, which both want a login. */
final class BlockServers implements AutoCloseable {

    private static final String KEY = "reader";
    private static final String SECRET = "hunter2/+hunter2";

    private final Path folder = Program.newFolder("block-servers");
    private final int redisPort = Program.freePort();
    private final int s3Port = Program.freePort();
    private final List<Process> servers = new ArrayList<>();

    BlockServers() throws IOException {
        start(
                Tools.find("redis-server"),
                "--bind",
                "127.0.0.1",
                "--port",
                Integer.toString(redisPort),
                "--requirepass",
                "letmein",
                "--save",
                "");
        start(
                Tools.find("minio"),
                "server",
                "--address",
                "127.0.0.1:" + s3Port,
                "--certs-dir",
                "certificates",
                "buckets");
        await("the bucket is made").until(() -> s3("blocks"));
        await("Redis answers").until(() -> redis(new byte[0], "PING"));
    }

    String redisRoute() {
        return "zdb://letmein@127.0.0.1:" + redisPort + "/1";
    }

    String s3Route() {
        return "s3://" + KEY + ":" + URLEncoder.encode(SECRET, UTF_8) + "@127.0.0.1:" + s3Port
                + "/blocks?region=us-east-1";
    }

    void putInRedis(String id, byte[] block) throws IOException, InterruptedException {
        assertThat(redis(block, "--quoted-input", "-x", "SET", '"' + id.replaceAll("..", "\\\\x$0") + '"'))
                .isTrue();
    }

    void putInS3(String id, byte[] block) throws IOException {
        assertThat(s3("blocks/" + id, "--data-binary", "@" + Files.write(folder.resolve("block"), block)))
                .isTrue();
    }

    @Override
    public void close() {
        servers.forEach(Process::destroyForcibly);
    }

    private boolean redis(byte[] input, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of("redis-cli", "-e", "-p", Integer.toString(redisPort), "-a", "letmein", "-n", "1"));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command)
                        .redirectInput(
                                Files.write(folder.resolve("input"), input).toFile())
                        .start()
                        .waitFor()
                == 0;
    }

    private boolean s3(String path, String... more) {
        return Tools.succeeds(Stream.concat(
                        Stream.of(
                                "curl",
                                "-sf",
                                "--noproxy",
                                "*",
                                "-X",
                                "PUT",
                                "--aws-sigv4",
                                "aws:amz:us-east-1:s3",
                                "-H",
                                "x-amz-content-sha256: UNSIGNED-PAYLOAD",
                                "-u",
                                KEY + ":" + SECRET,
                                "http://127.0.0.1:" + s3Port + "/" + path),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    private void start(Path program, String... arguments) throws IOException {
        var command = new ProcessBuilder(program.toString())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(program.getFileName() + ".txt").toFile());
        command.command().addAll(List.of(arguments));
        command.environment()
                .putAll(Map.of(
                        "MINIO_ROOT_USER",
                        KEY,
                        "MINIO_ROOT_PASSWORD",
                        SECRET,
                        "MINIO_BROWSER",
                        "off",
                        "MINIO_UPDATE",
                        "off",
                        "HOME",
                        folder.toString()));
        servers.add(command.start());
    }
}
