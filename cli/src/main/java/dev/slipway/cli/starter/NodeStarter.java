package dev.slipway.cli.starter;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The folder with its {@code node_modules}, run by the node's own Node.js. */
final class NodeStarter {

    private static final Pattern PLAIN_NODE = Pattern.compile("node( [\\w./=@:-]+)+");

    /** These read PORT in their own code, which is not the project's. */
    private static final Set<String> READING_PORT = Set.of(
            "next",
            "nuxt",
            "@remix-run/serve",
            "@react-router/serve",
            "@sveltejs/adapter-node",
            "@astrojs/node",
            "react-scripts",
            "serve",
            "http-server");

    private NodeStarter() {}

    static Draft draft(ProjectFolder folder) {
        Path file = folder.root().resolve("package.json");
        Json manifest = Json.tryParse(folder.text("package.json").getBytes(StandardCharsets.UTF_8))
                .orElseThrow(() -> new CommandFailedException("cannot read " + file + ": it is not JSON"));
        List<String> command = commandOf(manifest, folder)
                .orElseThrow(() -> new CommandFailedException(
                        "found a Node project, but not what starts it; add a 'start' script to " + file));
        Set<String> dependencies = new HashSet<>(manifest.map("dependencies").keySet());
        dependencies.addAll(manifest.map("devDependencies").keySet());
        Listening listening = Collections.disjoint(dependencies, READING_PORT)
                ? Listening.foundIn(folder, folder.sources("", "(?!.*\\.(config|test|spec)\\.).*\\.[cm]?[jt]s|www"))
                : Listening.USUAL;

        Yaml yaml = new Yaml()
                .workload(listening.workloadName())
                .line("artifact:")
                .line("  path: " + folder.inPlan(""), "with node_modules, and without what .slipwayignore names")
                .line("command: " + Yaml.list(command), "a node needs Node.js on its PATH");
        listening.write(yaml, Map.of("NODE_ENV", "production"));

        String manager = folder.has("pnpm-lock.yaml") ? "pnpm" : folder.has("yarn.lock") ? "yarn" : "npm";
        List<String> build = new ArrayList<>();
        if (!dependencies.isEmpty() || manifest.has("workspaces")) {
            build.add(manager.equals("npm") && folder.has("package-lock.json") ? "npm ci" : manager + " install");
        }
        if (manifest.get("scripts").has("build")) {
            build.add(manager + " run build");
        }
        return new Draft(
                "a Node project (package.json)",
                yaml.toString(),
                build,
                List.of(),
                List.of("node_modules/.cache", ".next/cache", ".npmrc"),
                listening.notes());
    }

    /** Node itself where that will do, since npm stands between the app and its signals. */
    private static Optional<List<String>> commandOf(Json manifest, ProjectFolder folder) {
        Json scripts = manifest.get("scripts");
        String script = scripts.has("start:prod") ? "start:prod" : "start";
        String start = scripts.text(script).strip();
        if (!start.isEmpty()) {
            return Optional.of(
                    start.length() < 200 && PLAIN_NODE.matcher(start).matches() && !scripts.has("pre" + script)
                            ? List.of(start.split(" "))
                            : List.of("npm", "run", script));
        }
        String main = manifest.text("main");
        return (!main.isEmpty() && scripts.has("build")
                        ? Optional.of(main)
                        : folder.firstOf("server.js", main, "index.js", "app.js", "server.mjs", "index.mjs"))
                .map(entry -> List.of("node", entry));
    }
}
