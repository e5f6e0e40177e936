package dev.slipway.gateway.archive;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a linked node needs of an installation. The lists name what is left out, so a new library of the worker is in the
 * archive without a change here.
 */
final class NodeContents {

    private static final String SERVER = "lib/server";
    private static final List<String> FOLDERS = List.of("bin", "lib/client", "lib/proxy", SERVER, "lib/tomcat");

    /** Beginnings of names in {@link #SERVER}. */
    private static final List<String> UNUSED_JARS = Stream.of(
                    // The other services, and the dashboard
                    "slipway-embedded- slipway-gateway-service- slipway-orchestrator-service- preact- htm- xterm-",
                    // Kafka's client, Streams and the broker
                    "kafka rocksdbjni- lz4-java- snappy-java- scala- argparse4j- jopt-simple- jose4j- metrics-core-",
                    "hash4j- pcollections- re2j- caffeine- commons-validator- commons-beanutils- commons-digester-",
                    "commons-collections-3 jackson-dataformat-yaml-2 jackson-datatype-jdk8- jackson-datatype-jsr310-",
                    // Spring Cloud and what it brings
                    "spring-cloud- spring-integration- spring-kafka- spring-messaging- spring-tx- reactor-core-",
                    "reactive-streams- joda-time- jackson-datatype-joda- spring-boot-kafka- spring-boot-integration-",
                    "spring-boot-transaction- spring-boot-persistence- spring-boot-restclient- spring-boot-starter-",
                    // The gateway's web server
                    "tomcat- spring-web spring-security- springdoc- swagger- bcpkix- bcutil- jakarta.xml.bind-",
                    "jakarta.activation- micrometer-jakarta9- spring-boot-actuator- spring-boot-health-",
                    "spring-boot-http- spring-boot-jackson- spring-boot-security- spring-boot-servlet-",
                    "spring-boot-tomcat- spring-boot-web",
                    // Bean validation
                    "hibernate-validator- jakarta.validation- jboss-logging- classmate- spring-boot-validation-",
                    // Metrics in protobuf, where a node serves text
                    "prometheus-metrics-exposition-formats-")
            .flatMap(line -> Stream.of(line.split(" ")))
            .toList();

    /** By the beginning of a jar's name: native code for other systems than Linux, and ciphers where a node only hashes. */
    private static final Map<String, Pattern> UNUSED_ENTRIES = Map.of(
            "sqlite-jdbc-", Pattern.compile("org/sqlite/native/(Mac|Windows|FreeBSD|Linux-Android)/.*"),
            "zstd-jni-", Pattern.compile("(aix|darwin|freebsd|win)/.*"),
            "bcprov-", Pattern.compile("(META-INF|org/bouncycastle/(pqc|jcajce|jce|x509))/.*"));

    private NodeContents() {}

    /** Relative to the installation, and sorted. A link counts as the file that it leads to. */
    static List<Path> filesOf(Path home) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String folder : FOLDERS) {
            try (Stream<Path> entries = Files.list(home.resolve(folder))) {
                entries.filter(Files::isRegularFile)
                        .map(home::relativize)
                        .filter(file -> !isUnused(file))
                        .sorted()
                        .forEach(files::add);
            }
        }
        return files;
    }

    /** Empty for a file that goes in whole. */
    static Optional<Pattern> unusedEntriesOf(Path file) {
        return UNUSED_ENTRIES.entrySet().stream()
                .filter(jar -> String.valueOf(file.getFileName()).startsWith(jar.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    private static boolean isUnused(Path file) {
        return UNUSED_JARS.stream().anyMatch(beginning -> isServers(file, beginning));
    }

    private static boolean isServers(Path file, String beginning) {
        return file.toString().startsWith(SERVER + "/" + beginning);
    }
}
