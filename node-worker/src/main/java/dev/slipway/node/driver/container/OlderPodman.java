package dev.slipway.node.driver.container;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a Podman before 5.3.2 may build on a node that runs no processes. Its {@code RUN --mount} can be led to any of the node's
 * files (CVE-2024-1753, -9407, -9675 and -11218). Only what is known to be harmless passes, since its parser is not ours.
 */
final class OlderPodman {

    private static final int[] FIRST_MENDED = {5, 3, 2};

    private static final String VALUES =
            "(?:,(?:id|target|dst|destination|required|mode|uid|gid|size|sharing)(?:=[\\w/.~-]++)?)*+";

    private static final Pattern CACHE = Pattern.compile("[ \\t]++--mount=(?=\\S*\\btype=cache\\b)\\S++");

    private static final Pattern RUN = Pattern.compile("(?i:RUN)((?:[ \\t]++--\\S++)*+)([ \\t]++[!-~].*)");

    private static final Pattern HARMLESS_OPTIONS =
            Pattern.compile("(?:[ \\t]++--mount=type=(?:secret|tmpfs)" + VALUES + ")*+");

    private static final Pattern WITHOUT_MOUNTS = Pattern.compile(
            "(?i:ADD|ARG|CMD|COPY|ENTRYPOINT|ENV|EXPOSE|FROM|HEALTHCHECK|LABEL|MAINTAINER|SHELL|STOPSIGNAL|USER|VOLUME|WORKDIR)[ \\t].*|# escape=`|");

    private OlderPodman() {}

    static boolean is(String version) {
        int[] parts = Pattern.compile("\\d{1,9}")
                .matcher(version)
                .results()
                .limit(3)
                .mapToInt(part -> Integer.parseInt(part.group()))
                .toArray();
        return Arrays.compare(parts, FIRST_MENDED) < 0;
    }

    /**
     * Leaves cache mounts out, which a build must be able to do without.
     *
     * @param localised with one instruction on each line
     */
    static String confine(String localised) throws StepFailure {
        String escape = localised.startsWith("# escape=`") ? "`" : "\\";
        var confined = new StringBuilder();
        for (String line : localised.lines().toList()) {
            Matcher run = RUN.matcher(line);
            String options = run.matches() ? CACHE.matcher(run.group(1)).replaceAll("") : "";
            boolean harmless = run.matches()
                    ? HARMLESS_OPTIONS.matcher(options).matches()
                    : WITHOUT_MOUNTS.matcher(line).matches();
            if (!harmless || (!line.startsWith("#") && line.strip().endsWith(escape))) {
                throw refusal(
                        "'" + line.substring(0, Math.min(line.length(), 60)).replaceAll("\\p{C}", "?") + "'");
            }
            confined.append(run.matches() ? "RUN" + options + run.group(2) : line)
                    .append('\n');
        }
        return confined.toString();
    }

    /** Token by token, since Podman takes a key in any case, and one that comes twice. */
    static void requireNoTriggers(Path imageConfig, String image) throws StepFailure {
        try (JsonParser json = JsonMapper.shared().createParser(imageConfig)) {
            while (json.nextToken() != null) {
                if (json.hasToken(JsonToken.PROPERTY_NAME)
                        && json.currentName().equalsIgnoreCase("OnBuild")
                        && json.nextToken() == JsonToken.START_ARRAY
                        && json.nextToken() != JsonToken.END_ARRAY) {
                    throw refusal("an ONBUILD in " + image);
                }
            }
        } catch (JacksonException e) {
            throw refusal("an unreadable configuration in " + image);
        }
    }

    private static StepFailure refusal(String found) {
        return new StepFailure(
                ErrorCode.BUILD_FAILED,
                "expected a Dockerfile without bind mounts, ONBUILD or here-documents, which this node's Podman does not keep off the node's files, and found "
                        + found + "; build on a node with Podman 5.3.2 or with allow-processes");
    }
}
