package dev.slipway.cli.starter;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.compose.Import;
import dev.slipway.cli.document.PlanText;
import dev.slipway.cli.terminal.Shell;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The plan that {@code slipway import} makes. */
final class ComposeStarter {

    private static final Pattern BUILD = Pattern.compile("(?m)^[^#\\n]{0,200}\\b(build|include|extends)[\"']?:");

    private ComposeStarter() {}

    static boolean buildsAnything(ProjectFolder folder) {
        return Kind.COMPOSE.markerIn(folder).stream()
                .flatMap(file -> withOverride(folder, file).stream())
                .anyMatch(file -> BUILD.matcher(folder.text(file)).find());
    }

    static Draft draft(ProjectFolder folder, String file, String environment, Map<String, String> shell) {
        List<String> names = withOverride(folder, file);
        List<Path> files = names.stream()
                .map(name -> folder.root().resolve(name).normalize())
                .toList();
        Import made = Import.of(new Import.Request(files, List.of(), Set.of(), shell, folder.planFolder()));
        List<String> setUp = new ArrayList<>();
        if (!made.secrets().isEmpty()) {
            setUp.add(files.stream()
                    .map(path -> Shell.quote(path.toString()))
                    .collect(Collectors.joining(" ", "import ", " -e " + environment + " --set-secrets >/dev/null")));
        }
        made.unknownSecrets().forEach(secret -> setUp.add("secret set " + environment + " " + secret));
        return new Draft(
                "a Compose project (" + String.join(", ", names) + ")",
                made.remarks().stream().map(remark -> "# " + remark + "\n").collect(Collectors.joining())
                        + PlanText.yamlOf(Json.object().with("workloads", made.workloads())),
                List.of(),
                setUp,
                List.of(),
                made.remarks());
    }

    /** As Compose reads them when it is given no file. */
    private static List<String> withOverride(ProjectFolder folder, String file) {
        String stem = file.substring(0, file.lastIndexOf('.'));
        return Stream.concat(Stream.of(file), folder.firstOf(stem + ".override.yaml", stem + ".override.yml").stream())
                .toList();
    }
}
