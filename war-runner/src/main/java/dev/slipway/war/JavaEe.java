package dev.slipway.war;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import org.apache.tomcat.jakartaee.EESpecProfiles;
import org.apache.tomcat.jakartaee.Migration;

/** Converts a WAR that was written for {@code javax.servlet}, of which today's Tomcat would silently serve nothing. */
final class JavaEe {

    private static final Pattern CODE = Pattern.compile(".*\\.(class|jsp|jspx|jspf|tag)|WEB-INF/web\\.xml");
    private static final Pattern LIBRARY = Pattern.compile("WEB-INF/lib/.*\\.jar");
    private static final int MOST_BYTES = 1 << 20;

    private JavaEe() {}

    /** The WAR itself if it needs no conversion, else a converted copy in the folder. */
    static Path toJakarta(Path war, Path folder) throws IOException {
        if (!usesOldApi(war)) {
            return war;
        }
        Logger.getLogger(JavaEe.class.getName()).info("Converting the WAR from javax.servlet to jakarta.servlet");
        Path converted = folder.resolve("converted.war");
        var migration = new Migration();
        migration.setEESpecProfile(EESpecProfiles.EE);
        migration.setSource(war.toFile());
        migration.setDestination(converted.toFile());
        migration.execute();
        return converted;
    }

    /** The application's own code decides. Libraries often serve both, so they count only where that code is silent. */
    private static boolean usesOldApi(Path war) throws IOException {
        Set<String> own = new HashSet<>();
        Set<String> libraries = new HashSet<>();
        try (var zip = new ZipFile(war.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                try (InputStream content = zip.getInputStream(entry)) {
                    note(entry, content, own);
                }
            }
            for (ZipEntry library : Collections.list(zip.entries())) {
                if (own.isEmpty() && LIBRARY.matcher(library.getName()).matches()) {
                    try (var jar = new ZipInputStream(zip.getInputStream(library))) {
                        for (ZipEntry entry = jar.getNextEntry(); entry != null; entry = jar.getNextEntry()) {
                            note(entry, jar, libraries);
                        }
                    }
                }
            }
        }
        return (own.isEmpty() ? libraries : own).equals(Set.of("javax"));
    }

    /** Adds "javax" or "jakarta" for each servlet API that the entry names. */
    private static void note(ZipEntry entry, InputStream content, Set<String> apis) throws IOException {
        if (CODE.matcher(entry.getName()).matches()) {
            String text = new String(content.readNBytes(MOST_BYTES), StandardCharsets.ISO_8859_1);
            for (String api : List.of("javax", "jakarta")) {
                if (text.contains(api + "/servlet/") || text.contains(api + ".servlet.")) {
                    apis.add(api);
                }
            }
        }
    }
}
