package dev.slipway.system.harness;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.jar.JarFile;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The {@link SampleApp}, packaged. No two builds have the same digest, so no test finds another's in a cache. */
public final class Builds {

    public static final int KIB = 1 << 10;
    public static final int MIB = 1 << 20;

    public static final List<String> COMMAND = List.of(
            "java", "-Xmx32m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", ".", SampleApp.class.getName());

    private static final int UNIQUE_BYTES = 16;

    private Builds() {}

    /** What Jenkins's Notification plugin says of a build that has archived {@code app.zip}. */
    public static Map<String, Object> finishedInJenkins(int number, String archive) {
        return Map.of(
                "number",
                number,
                "phase",
                "FINALIZED",
                "status",
                "SUCCESS",
                "artifacts",
                Map.of("app.zip", Map.of("archive", archive)));
    }

    /** A zip that is a little longer than the padding. */
    public static byte[] zip(String release, int paddingBytes) {
        return pack(new LinkedHashMap<>(), release, paddingBytes);
    }

    /** Two that are given the same padding differ in little. */
    public static byte[] zip(String release, byte[] padding) {
        return pack(new LinkedHashMap<>(Map.of("shared", padding)), release, 0);
    }

    public static byte[] jar(String release) {
        String manifest = "Manifest-Version: 1.0\nMain-Class: " + SampleApp.class.getName() + "\n";
        return pack(
                new LinkedHashMap<>(Map.of(JarFile.MANIFEST_NAME, manifest.getBytes(StandardCharsets.UTF_8))),
                release,
                0);
    }

    public static byte[] war(String webXml, int paddingBytes) {
        return pack(
                new LinkedHashMap<>(Map.of("WEB-INF/web.xml", webXml.getBytes(StandardCharsets.UTF_8))),
                "1",
                paddingBytes);
    }

    private static byte[] pack(Map<String, byte[]> entries, String release, int paddingBytes) {
        String app = SampleApp.class.getName().replace('.', '/') + ".class";
        byte[] padding = new byte[paddingBytes + UNIQUE_BYTES];
        ThreadLocalRandom.current().nextBytes(padding);
        return Unchecked.get(() -> {
            try (InputStream code = SampleApp.class.getResourceAsStream("/" + app)) {
                entries.put(app, code.readAllBytes());
            }
            entries.put("release.properties", ("release=" + release).getBytes(StandardCharsets.UTF_8));
            entries.put("padding", padding);
            var bytes = new ByteArrayOutputStream(paddingBytes + paddingBytes / 100 + 8 * KIB);
            try (var zip = new ZipOutputStream(bytes)) {
                zip.setLevel(Deflater.NO_COMPRESSION);
                for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                    zip.putNextEntry(new ZipEntry(entry.getKey()));
                    zip.write(entry.getValue());
                }
            }
            return bytes.toByteArray();
        });
    }
}
