package dev.slipway.cli.starter;

import dev.slipway.cli.api.CommandFailedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a plan can be drafted from. An earlier one says more about how the project runs than a later one. */
public enum Kind {
    COMPOSE,
    DOCKERFILE,
    MAVEN,
    NODE,
    PYTHON;

    /** The likeliest first. */
    public static List<Kind> allIn(ProjectFolder folder) {
        List<Kind> found = new ArrayList<>(Stream.of(values())
                .filter(kind -> kind.markerIn(folder).isPresent())
                .toList());
        // Beside an app that it does not build, a Compose file is there to run a developer's database.
        if (found.contains(COMPOSE) && !ComposeStarter.buildsAnything(folder)) {
            found.remove(COMPOSE);
            found.add(COMPOSE);
        }
        return List.copyOf(found);
    }

    /** The file that gives it away. */
    public Optional<String> markerIn(ProjectFolder folder) {
        return switch (this) {
            case COMPOSE -> folder.firstOf("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml");
            case DOCKERFILE -> folder.firstOf("Dockerfile", "Containerfile");
            case MAVEN -> folder.firstOf("pom.xml");
            case NODE -> folder.firstOf("package.json");
            case PYTHON ->
                folder.firstOf(
                        "requirements.txt",
                        "pyproject.toml",
                        "Pipfile",
                        "setup.py",
                        "manage.py",
                        "app.py",
                        "main.py",
                        "server.py");
        };
    }

    /** @param shell the variables that a Compose file may use */
    public Draft draft(ProjectFolder folder, String environment, Map<String, String> shell) {
        String marker = markerIn(folder)
                .orElseThrow(
                        () -> new CommandFailedException("found nothing for --from " + this + " in " + folder.root()));
        return switch (this) {
            case COMPOSE -> ComposeStarter.draft(folder, marker, environment, shell);
            case DOCKERFILE -> DockerfileStarter.draft(folder, marker);
            case MAVEN -> MavenStarter.draft(folder);
            case NODE -> NodeStarter.draft(folder);
            case PYTHON -> new PythonStarter(folder).draft();
        };
    }

    /** As it is typed. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
