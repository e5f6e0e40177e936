package dev.slipway.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Real consecutive releases, which are fetched or built once and kept in the user's cache. */
final class Releases {
    private static final Path FOLDER = Path.of(System.getProperty("user.home"), ".cache", "slipway-benchmark");

    /** What the layer and the disk are made of, besides the package that is updated. */
    private static final String PACKAGES =
            "postgresql-15 perl-modules-5.36 libpython3.11-stdlib libc6 git openjdk-17-jre-headless";

    private static final String UPDATED = "libssl3";

    record Pair(String name, Path before, Path after) {}

    private Releases() {}

    /** @param coordinates with {@code %s} for the version */
    static Pair fromMaven(String name, String coordinates, String before, String after) throws Exception {
        return new Pair(
                name + " " + before + " to " + after,
                artifact(coordinates.formatted(before)),
                artifact(coordinates.formatted(after)));
    }

    /** The two newest that the machine's package lists have, as the archive of their files. */
    static Pair fromDebian(String name) throws Exception {
        List<String> versions = versionsOf(name);
        return new Pair(
                "Debian's %s %s to %s, tar.xz".formatted(name, versions.get(1), versions.get(0)),
                filesOf(name, versions.get(1)),
                filesOf(name, versions.get(0)));
    }

    static Pair libcrypto() throws Exception {
        List<String> versions = versionsOf(UPDATED);
        String script = "tar -xOf %s --wildcards '*/libcrypto.so.3' >out";
        return new Pair(
                "One binary: libcrypto %s to %s".formatted(versions.get(1), versions.get(0)),
                made(versions.get(1) + "/libcrypto.so", script.formatted(filesOf(UPDATED, versions.get(1)))),
                made(versions.get(0) + "/libcrypto.so", script.formatted(filesOf(UPDATED, versions.get(0)))));
    }

    /** Each is built anew by Spring Boot's own plugin. */
    static Pair springBoot() throws Exception {
        String script = """
        mkdir -p src/main/java/shop
        cat >pom.xml <<'END'
        <project><modelVersion>4.0.0</modelVersion><artifactId>shop</artifactId>
          <parent><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-parent</artifactId><version>4.2.0</version></parent>
          <dependencies><dependency><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-webmvc</artifactId></dependency></dependencies>
          <build><plugins><plugin><groupId>org.springframework.boot</groupId><artifactId>spring-boot-maven-plugin</artifactId></plugin></plugins></build>
        </project>
        END
        echo 'package shop; public class Shop { public static void main(String[] all) { System.out.println("%s"); } }' >src/main/java/shop/Shop.java
        mvn -q package
        cp target/shop-*.jar out
        """;
        return new Pair(
                "A Spring Boot JAR with one class changed",
                made("boot-1/shop.jar", script.formatted("Hello")),
                made("boot-2/shop.jar", script.formatted("Good morning")));
    }

    /** Plain tars. */
    static Pair layers() throws Exception {
        return rebuilt("An image's layer, rebuilt with libssl3 updated", "layer.tar", "tar -cf out -C root .");
    }

    /** The machine's own headers and documentation, and the packages as they came, help to fill it. */
    static Pair disks() throws Exception {
        return rebuilt(
                "A 1 GiB ext4 disk, rebuilt with libssl3 updated",
                "disk.img",
                "cp -a /usr/share/doc /usr/include root/usr; cp *.deb root; /usr/sbin/mke2fs -q -t ext4 -d root out 1G");
    }

    static Pair unrelated() throws Exception {
        String script = "head -c 8M /dev/urandom >out";
        return new Pair("Unrelated files", made("noise-1/noise", script), made("noise-2/noise", script));
    }

    /** Every file has the time of its build, as after an installation. */
    private static Pair rebuilt(String name, String file, String packing) throws Exception {
        List<String> versions = versionsOf(UPDATED);
        List<Path> both = new ArrayList<>();
        for (String version : List.of(versions.get(1), versions.get(0))) {
            both.add(made(
                    version + "/" + file,
                    "apt-get download -qq %s %s=%s; mkdir root; for deb in *.deb; do dpkg-deb --fsys-tarfile $deb | tar -xm -C root; done; %s"
                            .formatted(PACKAGES, UPDATED, version, packing)));
        }
        return new Pair(name, both.get(0), both.get(1));
    }

    private static Path artifact(String coordinates) throws Exception {
        String[] parts = coordinates.split(":");
        return made(
                parts[2] + "/" + parts[1] + "." + parts[3],
                "mvn -q dependency:copy -Dartifact=%s -DoutputDirectory=got; mv got/* out".formatted(coordinates));
    }

    private static Path filesOf(String name, String version) throws Exception {
        return made(
                version.replace(':', '-') + "/" + name + ".tar.xz",
                "apt-get download -qq %s=%s; ar p *.deb data.tar.xz >out".formatted(name, version));
    }

    private static List<String> versionsOf(String name) throws Exception {
        List<String> versions = Rivals.output(
                        "apt-cache madison %s | cut -d'|' -f2 | tr -d ' ' | sort -ruV".formatted(name))
                .lines()
                .toList();
        assertThat(versions).as("the versions of " + name + " that apt knows").hasSizeGreaterThan(1);
        return versions;
    }

    /** @param script writes {@code out} in an empty folder */
    private static Path made(String name, String script) throws Exception {
        Path file = FOLDER.resolve(name);
        if (Files.notExists(file)) {
            Files.createDirectories(file.getParent());
            Rivals.output("work=$(mktemp -d); trap 'rm -rf $work' EXIT; cd $work\n" + script + "\nmv out " + file);
        }
        return file;
    }
}
