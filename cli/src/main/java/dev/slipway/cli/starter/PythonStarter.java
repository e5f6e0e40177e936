package dev.slipway.cli.starter;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.terminal.Shell;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The folder with its packages installed into it, run by the node's own Python. A virtual environment cannot be moved,
 * and installing on each node would make one version mean different things.
 */
final class PythonStarter {

    private static final String PACKAGES = ".packages";
    private static final String ADDRESS = Listening.HOST + ":" + Listening.PORT;

    private static final Pattern WEB_PROCESS = Pattern.compile("(?m)^web:\\h*(\\S.*)$");
    private static final Pattern APPLICATION =
            Pattern.compile("(?m)^(\\w+)(?:\\h*:\\h*[\\w.]+)?\\h*=\\h*(?:\\w+\\.)?(Flask|FastAPI|Starlette)\\(");
    private static final Pattern FACTORY = Pattern.compile("(?m)^def create_app\\(");
    private static final Pattern DJANGO_SETTINGS = Pattern.compile("DJANGO_SETTINGS_MODULE[\"'],\\s*[\"'](\\w+)\\.");
    private static final Pattern DEPENDENCIES =
            Pattern.compile("(?m)^dependencies\\h*=\\h*\\[((?:\"[^\"]*+\"|'[^']*+'|#.*+|[^\\]\"'#])*+)]");
    private static final Pattern QUOTED = Pattern.compile("#.*|\"([^\"]+)\"|'([^']+)'");

    private final ProjectFolder folder;
    private final String declared;

    PythonStarter(ProjectFolder folder) {
        this.folder = folder;
        declared = Stream.of("requirements.txt", "pyproject.toml", "Pipfile", "setup.py")
                .map(folder::text)
                .collect(Collectors.joining("\n"))
                .replaceAll("#.*", "");
    }

    Draft draft() {
        List<String> sources = folder.sources("", "(?!test_|conftest|setup\\.py).*\\.py");
        Start start = fromProcfile()
                .or(this::ofDjango)
                .or(() -> ofFramework(sources))
                .or(() -> ofScript(sources))
                .orElseThrow(
                        () -> new CommandFailedException(
                                "found a Python project in " + folder.root()
                                        + ", but not what starts it; add a main.py, or a Procfile with a line such as 'web: python serve.py'"));
        List<String> build = installing(start.needs());
        Yaml yaml = new Yaml()
                .workload(start.listening().workloadName())
                .line("artifact:")
                .line("  path: " + folder.inPlan(""), "without what .slipwayignore names")
                .line("command: " + Yaml.list(start.command()));
        Map<String, String> env = new HashMap<>(Map.of("PYTHONUNBUFFERED", "1"));
        List<String> paths = new ArrayList<>(
                sources.stream().anyMatch(source -> source.startsWith("src/")) ? List.of("src") : List.of());
        List<String> notes = new ArrayList<>(start.listening().notes());
        if (!build.isEmpty()) {
            paths.add(PACKAGES);
            notes.add("The packages go into " + PACKAGES
                    + ", which git should ignore. A node needs the same version of python3 as installs them.");
        }
        if (!paths.isEmpty()) {
            env.put("PYTHONPATH", String.join(":", paths));
        }
        if (start.command().contains("runserver") || start.command().contains("flask")) {
            notes.add("It runs on the development server of " + start.what()
                    + ". With gunicorn among its dependencies, 'slipway init' uses that.");
        }
        start.listening().write(yaml, env);
        List<String> ignored = new ArrayList<>(List.of("**/__pycache__", ".venv", "venv"));
        ignored.addAll(folder.virtualEnvironments());
        return new Draft(
                "a Python project (" + start.what() + ")",
                yaml.toString(),
                build,
                List.of(),
                ignored.stream().distinct().toList(),
                notes);
    }

    private Optional<Start> fromProcfile() {
        return WEB_PROCESS
                .matcher(folder.text("Procfile"))
                .results()
                .findFirst()
                .map(web -> web.group(1)
                        .strip()
                        // The scripts that pip writes name the Python of the machine that installed them.
                        .replaceAll("(^|&& |; )python ", "$1python3 ")
                        .replaceAll(
                                "(^|&& |; )(gunicorn|uvicorn|hypercorn|daphne|flask|streamlit|alembic) ",
                                "$1python3 -m $2 "))
                .map(line -> new Start(
                        "Procfile",
                        List.of("sh", "-c", line.matches("python3 [^;&|]*") ? "exec " + line : line),
                        Listening.USUAL,
                        List.of()));
    }

    private Optional<Start> ofDjango() {
        return DJANGO_SETTINGS
                .matcher(folder.text("manage.py"))
                .results()
                .findFirst()
                .map(settings -> declares("gunicorn")
                        ? gunicorn("Django", settings.group(1) + ".wsgi", "django")
                        : new Start(
                                "Django",
                                List.of("python3", "manage.py", "runserver", "--noreload", ADDRESS),
                                Listening.TOLD,
                                List.of("django")));
    }

    private Optional<Start> ofFramework(List<String> sources) {
        for (String source : sources) {
            String text = folder.text(source);
            String module = source.replaceFirst("^src/", "")
                    .replaceFirst("(/__init__)?\\.py$", "")
                    .replace('/', '.');
            Matcher app = APPLICATION.matcher(text);
            if (app.find()) {
                String target = module + ":" + app.group(1);
                return Optional.of(
                        app.group(2).equals("Flask")
                                ? flask(target)
                                : new Start(
                                        app.group(2),
                                        List.of(
                                                "python3",
                                                "-m",
                                                "uvicorn",
                                                target,
                                                "--host",
                                                Listening.HOST,
                                                "--port",
                                                Listening.PORT),
                                        Listening.TOLD,
                                        List.of(app.group(2).toLowerCase(Locale.ROOT), "uvicorn")));
            } else if (FACTORY.matcher(text).find() && text.contains("Flask(")) {
                return Optional.of(flask(module + ":create_app()"));
            }
        }
        return Optional.empty();
    }

    private Start flask(String target) {
        return declares("gunicorn")
                ? gunicorn("Flask", target, "flask")
                : new Start(
                        "Flask",
                        List.of(
                                "python3",
                                "-m",
                                "flask",
                                "--app",
                                target,
                                "run",
                                "--host",
                                Listening.HOST,
                                "--port",
                                Listening.PORT),
                        Listening.TOLD,
                        List.of("flask"));
    }

    private static Start gunicorn(String what, String target, String framework) {
        return new Start(
                what,
                List.of("python3", "-m", "gunicorn", "--bind", ADDRESS, target),
                Listening.TOLD,
                List.of(framework));
    }

    private Optional<Start> ofScript(List<String> sources) {
        List<String> atTheTop =
                sources.stream().filter(source -> !source.contains("/")).toList();
        return folder.firstOf("main.py", "app.py", "server.py", "__main__.py")
                .or(() -> sources.stream()
                        .filter(source -> source.matches("(src/)?\\w+/__main__\\.py"))
                        .findFirst())
                .or(() -> atTheTop.size() == 1 ? Optional.of(atTheTop.get(0)) : Optional.empty())
                .map(script -> new Start(
                        script,
                        script.contains("/")
                                ? List.of("python3", "-m", script.replaceFirst("(?:src/)?(\\w+)/.*", "$1"))
                                : List.of("python3", script),
                        Listening.foundIn(folder, sources),
                        List.of()));
    }

    private List<String> installing(List<String> needs) {
        String before = "";
        List<String> what = new ArrayList<>();
        String project = folder.text("pyproject.toml");
        Matcher listed = DEPENDENCIES.matcher(project);
        if (folder.has("requirements.txt")) {
            what.add("-r requirements.txt");
        } else if (folder.has("Pipfile")) {
            before = "pipenv requirements | ";
            what.add("-r /dev/stdin");
        } else if (listed.find()) {
            // Many an app is no package that pip could install.
            QUOTED.matcher(listed.group(1))
                    .results()
                    .flatMap(found -> Stream.of(found.group(1), found.group(2)))
                    .filter(Objects::nonNull)
                    .map(Shell::quote)
                    .forEach(what::add);
        } else if (project.contains("[build-system]") || folder.has("setup.py")) {
            what.add(".");
        }
        needs.stream().filter(name -> !declares(name)).forEach(what::add);
        return what.isEmpty()
                ? List.of()
                : List.of(before + "python3 -m pip install --upgrade --target " + PACKAGES + " "
                        + String.join(" ", what));
    }

    private boolean declares(String name) {
        return Pattern.compile("(?i)(?<![\\w-])" + name + "(?![\\w-])")
                .matcher(declared)
                .find();
    }

    /** @param needs the packages that the command cannot do without */
    private record Start(String what, List<String> command, Listening listening, List<String> needs) {}
}
