package dev.slipway.node.source.git;

import static java.util.Objects.requireNonNull;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Another repository's commit, in a folder of this one's. */
record Submodule(String path, String url, String commit) {

    private static final Pattern PATH_KEY = Pattern.compile("(?s)(submodule\\..+\\.)path");
    private static final Pattern GITLINK = Pattern.compile("(?s)160000 commit (\\p{XDigit}+)\t(.*)");

    /** As {@code git submodule update --init} takes them: those that both the commit and its {@code .gitmodules} name. */
    static List<Submodule> of(Clone clone) throws StepFailure, IOException, InterruptedException {
        Map<String, String> settings = clone.settingsIn(".gitmodules");
        Map<String, String> urls = new HashMap<>();
        settings.forEach((key, path) -> {
            Matcher name = PATH_KEY.matcher(key);
            if (name.matches() && !"none".equals(settings.get(name.group(1) + "update"))) {
                urls.put(path.replaceFirst("/+$", ""), settings.getOrDefault(name.group(1) + "url", ""));
            }
        });
        if (urls.isEmpty()) {
            return List.of();
        }
        return clone.list("ls-tree", "-r", "-d", "-z", "HEAD").stream()
                .map(GITLINK::matcher)
                .filter(link -> link.matches() && urls.containsKey(link.group(2)))
                .map(link -> new Submodule(link.group(2), requireNonNull(urls.get(link.group(2))), link.group(1)))
                .toList();
    }

    /** The empty folder that the checkout has left for it. */
    Path folderIn(Path checkout) throws StepFailure, IOException {
        Path folder = checkout.toRealPath().resolve(path);
        String[] content = folder.toFile().list();
        if (content == null || content.length > 0 || !folder.toRealPath().equals(folder)) {
            throw new StepFailure(ErrorCode.BAD_ARTIFACT, "expected an empty folder for it and found something else");
        }
        return folder;
    }
}
