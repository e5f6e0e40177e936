package dev.slipway.model;

import dev.slipway.schemas.plan.Build;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code git: {url, ref, build, output, ...}}. Nothing that it lets through can be taken for an option of git's. */
final class GitReader {

    static final String DEFAULT_REF = "HEAD";

    private static final String HOST = "(?:[A-Za-z0-9][A-Za-z0-9._-]*|\\[[0-9A-Fa-f:.]+])";
    private static final String PATH = "[^\\h\\v\\p{Cc}?#]";
    private static final String USER = "(?:\\w[\\w.+-]*@)?";
    private static final Pattern HTTP =
            Pattern.compile("https?://(?:[^/?#\\h\\v\\p{Cc}]*@)?" + HOST + "(?::\\d{1,5})?/" + PATH + "*");
    private static final Pattern SSH_OR_GIT =
            Pattern.compile("(?:ssh://" + USER + "|git://)" + HOST + "(?::\\d{1,5})?/" + PATH + "+");

    /** Two colons would name a helper program, and a colon with two slashes another transport. */
    private static final Pattern SCP_LIKE = Pattern.compile("(?!file:)" + USER + HOST + ":(?![:-]|//)" + PATH + "+");

    /** The rules of {@code git check-ref-format}, and no leading hyphen or plus. */
    private static final Pattern REF = Pattern.compile(
            "(?![-+/.])(?!.*(?:\\.\\.|//|/\\.|@\\{|\\.lock(?:/|$)))[^\\h\\v\\p{Cc}~^:?*\\[\\\\]{1,255}(?<![/.])");

    private GitReader() {}

    static Optional<Source> read(Field field, boolean forAContainer) {
        Section git = field.section(
                "{url: https://host/shop.git, ref: main}",
                List.of(
                        "url",
                        "ref",
                        "build",
                        "output",
                        "poll",
                        "env",
                        "secrets",
                        "cache",
                        "image",
                        "dockerfile",
                        "context",
                        "target"));
        if (git.lacks("url")) {
            git.fault("expected 'url', the repository's address");
        }
        git.requireValue("ref", "expected a branch, a tag or a commit and found nothing; leave the key out for HEAD");
        var recipe = new Git(
                git.get("ref")
                        .flatMap(ref -> ref.matching(REF, "a branch, a tag or a whole commit ID, such as main or v1.4"))
                        .orElse(DEFAULT_REF),
                git.get("build").map(GitReader::command).orElse(List.of()),
                git.get("output").flatMap(output -> BuildReader.inside(output)).orElse(null));
        Build build = BuildReader.ofCommit(git, forAContainer);
        return git.get("url")
                .flatMap(GitReader::url)
                .map(url -> Source.newBuilder()
                        .setKind(SourceKind.GIT)
                        .setLocation(url)
                        .setGit(recipe)
                        .setBuild(build)
                        .build());
    }

    /** @param field the value of {@code git} */
    static Optional<Field> pollIn(Field field) {
        return field.node() instanceof Node.Mapping
                ? Optional.ofNullable(field.entries("").get("poll")).filter(poll -> !poll.isBlank())
                : Optional.empty();
    }

    static boolean isOverHttp(Source source) {
        return HTTP.matcher(source.getLocation()).matches();
    }

    private static List<String> command(Field field) {
        List<String> words = field.list("[make, dist] or [sh, -c, \"...\"]", Field::text);
        if (!words.isEmpty() && words.get(0).isBlank()) {
            field.fault("expected the program to run, found empty text");
        }
        return words;
    }

    private static Optional<String> url(Field field) {
        return field.word()
                .flatMap(
                        url -> Stream.of(HTTP, SSH_OR_GIT, SCP_LIKE)
                                        .anyMatch(form -> form.matcher(url).matches())
                                ? Optional.of(url)
                                : field.refuse(
                                        "expected a repository over http, https, ssh or git, such as https://host/shop.git or git@host:shop.git"));
    }
}
