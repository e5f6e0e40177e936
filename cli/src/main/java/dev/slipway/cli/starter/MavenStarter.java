package dev.slipway.cli.starter;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.document.Label;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A workload for each module that builds something to run. */
final class MavenStarter {

    private static final int MOST_MODULES = 200;
    private static final String BOOT = "spring-boot-maven-plugin";
    private static final String SHADE = "maven-shade-plugin";
    private static final String ASSEMBLY = "maven-assembly-plugin";
    private static final String JAR = "maven-jar-plugin";
    private static final Pattern MAIN = Pattern.compile("\\bstatic\\s+void\\s+main\\s*\\(");

    private MavenStarter() {}

    static Draft draft(ProjectFolder folder) {
        List<Pom> poms = pomsOf(folder).stream()
                .filter(pom -> !pom.packaging().equals("pom"))
                .toList();
        List<App> apps =
                poms.stream().flatMap(pom -> packaged(folder, pom).stream()).toList();
        if (apps.isEmpty()) {
            apps = poms.stream()
                    .flatMap(pom -> withMainClass(folder, pom).stream())
                    .toList();
        }
        if (apps.isEmpty()) {
            throw new CommandFailedException(
                    "found a Maven project in " + folder.root()
                            + ", but nothing in it to run; expected a WAR, a JAR with a main class, or the plugin of Spring Boot or Quarkus");
        }
        Yaml yaml = new Yaml();
        Set<String> notes = new LinkedHashSet<>();
        Set<String> names = new HashSet<>();
        for (App app : apps) {
            String name = apps.size() == 1
                    ? app.listening().workloadName()
                    : Label.of(app.pom().artifactId());
            yaml.workload(!name.isEmpty() && names.add(name) ? name : "app-" + apps.indexOf(app))
                    .line("artifact:")
                    .line("  path: " + folder.inPlan(app.pom().module() + "target/" + app.file()), "what Maven builds");
            if (!app.command().isEmpty()) {
                yaml.line("command: " + Yaml.list(app.command()));
            }
            app.listening().write(yaml, Map.of());
            notes.addAll(app.listening().notes());
            if (app.file().contains("${")) {
                notes.add(
                        "The POM does not say what " + app.file() + " stands for. Put the file's name into the plan.");
            }
            if (app.what().equals("JAR") && app.pom().dependsOn("(?!junit|assertj|mockito|hamcrest|lombok).*")) {
                notes.add("The JAR of " + app.pom().artifactId()
                        + " does not hold its dependencies. Add maven-shade-plugin if it needs them to run.");
            }
        }
        return new Draft(
                "a Maven project (" + apps.stream().map(App::what).distinct().collect(Collectors.joining(", ")) + ")",
                yaml.toString(),
                List.of(folder.has("mvnw") ? "./mvnw package" : "mvn package"),
                List.of(),
                List.of(),
                List.copyOf(notes));
    }

    private static List<Pom> pomsOf(ProjectFolder folder) {
        List<Pom> poms = new ArrayList<>(List.of(Pom.read(folder, "", null)));
        Set<String> seen = new HashSet<>(Set.of("/"));
        for (int i = 0; i < poms.size(); i++) {
            Pom pom = poms.get(i);
            for (String name : pom.modules()) {
                String module = Path.of(pom.module(), name).normalize() + "/";
                if (poms.size() < MOST_MODULES && seen.add(module) && folder.has(module + "pom.xml")) {
                    poms.add(Pom.read(folder, module, pom));
                }
            }
        }
        return poms;
    }

    /** If the POM says how it is run. */
    private static Optional<App> packaged(ProjectFolder folder, Pom pom) {
        String name = pom.finalName();
        if (pom.hasPlugin(BOOT)) {
            String file = name
                    + pom.setting(BOOT, "classifier")
                            .map(classifier -> "-" + classifier)
                            .orElse("") + "." + pom.packaging();
            Listening listening =
                    pom.dependsOn(".*starter.*(web|jersey|tomcat|jetty|undertow|data-rest|gateway|server).*|vaadin.*")
                            ? Listening.through(Map.of("SERVER_PORT", Listening.PORT, "SERVER_ADDRESS", Listening.HOST))
                            : Listening.foundIn(folder, sourcesOf(folder, pom));
            return Optional.of(new App(pom, "Spring Boot", file, List.of(), listening));
        } else if (pom.hasPlugin("quarkus-maven-plugin")) {
            Listening listening = pom.dependsOn("quarkus-.*(rest|http|routes|undertow|graphql|websockets|health).*")
                    ? Listening.through(
                            Map.of("QUARKUS_HTTP_PORT", Listening.PORT, "QUARKUS_HTTP_HOST", Listening.HOST))
                    : Listening.foundIn(folder, sourcesOf(folder, pom));
            return Optional.of(
                    new App(pom, "Quarkus", "quarkus-app", List.of("java", "-jar", "quarkus-run.jar"), listening));
        } else if (pom.packaging().equals("war")) {
            return Optional.of(new App(pom, "WAR", name + ".war", List.of(), Listening.TOLD));
        }
        return runnableJar(pom, name)
                .map(file -> new App(
                        pom,
                        pom.hasPlugin(SHADE) || pom.runs(ASSEMBLY) ? "JAR with dependencies" : "JAR",
                        file,
                        List.of(),
                        Listening.foundIn(folder, sourcesOf(folder, pom))));
    }

    private static Optional<String> runnableJar(Pom pom, String name) {
        if (pom.runs(ASSEMBLY) && namesMainClass(pom, ASSEMBLY)) {
            boolean bare = pom.setting(ASSEMBLY, "appendAssemblyId")
                    .filter("false"::equals)
                    .isPresent();
            return Optional.of(
                    pom.setting(ASSEMBLY, "finalName").orElse(name) + (bare ? "" : "-jar-with-dependencies") + ".jar");
        } else if (pom.hasPlugin(SHADE) && (namesMainClass(pom, SHADE) || namesMainClass(pom, JAR))) {
            String classifier = pom.setting(SHADE, "shadedArtifactAttached")
                    .filter("true"::equals)
                    .map(unused ->
                            "-" + pom.setting(SHADE, "shadedClassifierName").orElse("shaded"))
                    .orElse("");
            return Optional.of(pom.setting(SHADE, "finalName").orElse(name + classifier) + ".jar");
        }
        return namesMainClass(pom, JAR) ? Optional.of(name + ".jar") : Optional.empty();
    }

    private static boolean namesMainClass(Pom pom, String plugin) {
        return pom.setting(plugin, "mainClass")
                .or(() -> pom.setting(plugin, "Main-Class"))
                .isPresent();
    }

    /** A JAR whose manifest names no class is run through the one that has a main method. */
    private static Optional<App> withMainClass(ProjectFolder folder, Pom pom) {
        List<String> sources = sourcesOf(folder, pom);
        String jar = pom.finalName() + ".jar";
        return sources.stream()
                .filter(source -> MAIN.matcher(folder.text(source)).find())
                .findFirst()
                .map(source ->
                        source.replaceFirst(".*src/main/java/(.*)\\.java", "$1").replace('/', '.'))
                .map(main -> new App(
                        pom,
                        pom.hasPlugin(SHADE) ? "JAR with dependencies" : "JAR",
                        jar,
                        List.of("java", "-cp", ".:" + jar, main),
                        Listening.foundIn(folder, sources)));
    }

    private static List<String> sourcesOf(ProjectFolder folder, Pom pom) {
        return folder.sources(pom.module() + "src/main", ".*\\.(java|kt)");
    }

    /** @param file below {@code target} */
    private record App(Pom pom, String what, String file, List<String> command, Listening listening) {}
}
