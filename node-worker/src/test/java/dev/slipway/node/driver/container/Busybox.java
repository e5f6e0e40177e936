package dev.slipway.node.driver.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.node.Fixtures;
import dev.slipway.node.Tools;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Images for tests, made of the machine's static BusyBox. */
final class Busybox {

    static final Path PROGRAM = Path.of("/bin/busybox");

    private Busybox() {}

    static void require() {
        Tools.require(
                Fixtures.contentOf(PROGRAM).startsWith("\177ELF")
                        && !Fixtures.contentOf(PROGRAM).contains("/ld-linux"),
                "install busybox-static");
    }

    static byte[] layer() throws IOException {
        Map<String, byte[]> files =
                new TreeMap<>(Map.of("bin/sh", Files.readAllBytes(PROGRAM), "tmp/empty", new byte[0]));
        files.put("bin/echo", "#!/bin/sh\necho \"$@\"".getBytes(UTF_8));
        return tar(files);
    }

    static byte[] tar(Map<String, byte[]> files) throws IOException {
        return tar(files, 0);
    }

    static byte[] tar(Map<String, byte[]> files, int owner) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                var entry = new TarArchiveEntry(file.getKey());
                entry.setMode(0755);
                entry.setModTime(0);
                entry.setUserId(owner);
                entry.setSize(file.getValue().length);
                tar.putArchiveEntry(entry);
                tar.write(file.getValue());
                tar.closeArchiveEntry();
            }
        }
        return bytes.toByteArray();
    }
}
