package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.schemas.plan.Build;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import java.net.URL;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads where an artifact's bytes come from, in a plan or in an announcement. */
final class SourceReader {

    private static final List<String> SOURCES =
            List.of("url", "path", "blob", "image", "git", "glance", "flist", "build");
    private static final String PREFIX = "sha256:";
    /** Stands before the Dockerfile and the path of a folder that was uploaded for a build, without what its .dockerignore names. */
    private static final String FOR_A_BUILD = "build:";

    private static final int MAX_MIRRORS = 16;
    private static final Pattern DIGEST = Pattern.compile("(?i)(sha256:)?[0-9a-f]{64}");
    private static final Pattern COMMIT = Pattern.compile("\\p{XDigit}{40}|\\p{XDigit}{64}");
    private static final Pattern IMAGE_ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern GLANCE = Pattern.compile("\\P{Cc}{1,255}");
    private static final Pattern FILE_NAME = Pattern.compile("(?!\\.\\.?$)(?!\\h)[^/\\\\\\p{Cc}]{1,255}(?<!\\h)");
    private static final Pattern IMAGE = Pattern.compile(
            "(?=.{1,400}$)([A-Za-z0-9.-]+(:\\d+)?/)?[a-z0-9][a-z0-9._/-]*(:\\w[\\w.-]{0,127})?(@sha256:[0-9a-f]{64})?");

    /** Not {@link URI}, which refuses characters that signed queries hold and that are sent verbatim. */
    private static final Pattern URL = Pattern.compile("(?i)(?<scheme>https?)://(?:[^/?#]*@)?"
            + "(?:[\\p{L}\\p{N}._-]+|\\[[0-9a-f:.]+])(?::(?<port>\\d{1,5}))?(?<path>/[^?#]*)?(?:[?#].*)?");

    private static final Pattern SPACE = Pattern.compile("[\\h\\v\\p{Cc}]");

    private final Map<String, String> uploads;

    /** @param uploads from a {@code path} as written to the digest of what was uploaded for it */
    SourceReader(Map<String, String> uploads) {
        this.uploads = uploads;
    }

    /** The keys of a source, and {@code others}. */
    static List<String> keysWith(String... others) {
        return Stream.of(SOURCES, List.of("sha256", "revision", "mirrors", "name"), List.of(others))
                .flatMap(List::stream)
                .toList();
    }

    /** Of the kind UNKNOWN when it cannot be read. */
    Source read(Section section, boolean forAContainer) {
        Source source = locate(section, forAContainer).orElseGet(() -> at(SourceKind.UNKNOWN, ""));
        source.setFileName(source.getKind() == SourceKind.BLOB ? source.getFileName() : defaultFileName(source));
        section.get("revision")
                .flatMap(field -> revision(source.getKind(), field))
                .ifPresent(source::setRevision);
        section.get("sha256").ifPresent(field -> digest(field).ifPresent(digest -> pin(source, digest, field)));
        section.requireValue("sha256", "expected a digest and found nothing; leave the key out to accept any content");
        if (source.getKind() == SourceKind.IMAGE
                || source.getKind() == SourceKind.BUILD
                || (forAContainer && source.getKind() == SourceKind.GIT)) {
            section.forbid("does not apply to an image", "mirrors", "name");
            return source;
        }
        if (source.getKind() == SourceKind.BLOB) {
            section.forbid("does not apply to an upload, which nodes get from the gateway", "mirrors");
        }
        if (source.getKind() == SourceKind.GIT || source.getKind() == SourceKind.GLANCE) {
            section.forbid("needs 'url' or 'flist' as the source", "mirrors");
        }
        if (source.getKind() == SourceKind.FLIST) {
            section.forbid("does not apply to an flist, which is a tree of files", "name");
        }
        section.get("name")
                .flatMap(field -> field.matching(FILE_NAME, "a file name, without folders"))
                .ifPresent(source::setFileName);
        section.get("mirrors").ifPresent(field -> {
            source.setMirrors(field.list("[https://eu.example/app.tar.gz]", SourceReader::url));
            if (source.getMirrors().size() > MAX_MIRRORS) {
                field.fault("expected at most " + MAX_MIRRORS + " mirrors, found "
                        + source.getMirrors().size());
            }
            if (!source.getMirrors().isEmpty()
                    && (source.getKind() == SourceKind.URL || source.getKind() == SourceKind.FLIST)
                    && section.lacks("sha256")) {
                field.fault("mirrors need 'sha256', which proves that they hold the same file");
            }
        });
        return source;
    }

    /** The name that the file gets unless the plan gives it one. */
    static String defaultFileName(Source source) {
        Git git = source.getGit();
        if (git != null && git.getOutput() != null) {
            return safeFileName(lastSegment(git.getOutput()));
        }
        Matcher url = URL.matcher(source.getLocation());
        if (source.getKind() != SourceKind.URL || !url.matches() || url.group("path") == null) {
            return Sources.UNNAMED;
        }
        String segment = lastSegment(url.group("path"));
        try {
            return safeFileName(URLDecoder.decode(segment.replace("+", "%2B"), UTF_8));
        } catch (IllegalArgumentException notEscaped) {
            return safeFileName(segment);
        }
    }

    private Optional<Source> locate(Section section, boolean forAContainer) {

        List<String> given =
                SOURCES.stream().filter(key -> section.get(key).isPresent()).toList();
        if (given.size() > 1) {
            return section.getOrBlank(given.get(1)).refuse("expected one source, found " + String.join(" and ", given));
        }
        if (SOURCES.stream().allMatch(section::lacks)) {
            section.fault("expected a source: url, path, blob, image, git, glance, flist or build");
        }
        return section.get("url")
                .flatMap(SourceReader::url)
                .map(url -> at(SourceKind.URL, url))
                .or(() -> section.get("path").flatMap(path -> uploaded(path, "")))
                .or(() -> section.get("blob").flatMap(SourceReader::digest).map(hex -> blob(hex, Sources.UNNAMED)))
                .or(() -> section.get("image").flatMap(SourceReader::image))
                .or(() -> section.get("git").flatMap(git -> GitReader.read(git, forAContainer)))
                .or(() -> section.get("glance")
                        .flatMap(
                                field -> field.matching(GLANCE, "an image's ID, or its name of at most 255 characters"))
                        .map(image -> at(SourceKind.GLANCE, image)))
                .or(() -> section.get("flist").flatMap(SourceReader::url).map(url -> at(SourceKind.FLIST, url)))
                .or(() -> section.get("build").flatMap(this::folderToBuild));
    }

    private Optional<Source> folderToBuild(Field field) {
        Section folder =
                field.section("{path: ./web}", List.of("path", "blob", "dockerfile", "target", "env", "secrets"));
        if (folder.get("path").isPresent()) {
            folder.forbid("and 'path' cannot both be given", "blob");
        } else if (folder.lacks("path") && folder.lacks("blob")) {
            folder.fault("expected 'path', the folder that has the Dockerfile");
        }
        Build build = BuildReader.ofDockerfile(folder);
        return folder.get("path")
                .flatMap(path -> uploaded(path, FOR_A_BUILD + build.getDockerfile() + ":"))
                .map(Source::getSha256)
                .or(() -> folder.get("blob").flatMap(SourceReader::digest))
                .map(digest -> Source.newBuilder(at(SourceKind.BUILD, PREFIX + digest))
                        .setBuild(build)
                        .build());
    }

    private static Optional<String> revision(SourceKind kind, Field field) {
        Optional<String> written = switch (kind) {
            case GIT -> field.matching(COMMIT, "a whole commit ID");
            case GLANCE -> field.matching(IMAGE_ID, "an image's ID");
            case UNKNOWN -> Optional.empty();
            default -> field.refuse("'revision' needs 'git' or 'glance' as the source");
        };
        return written.map(revision -> revision.toLowerCase(Locale.ROOT));
    }

    private static Source at(SourceKind kind, String location) {
        return Source.newBuilder()
                .setKind(kind)
                .setLocation(location)
                .setFileName(Sources.UNNAMED)
                .build();
    }

    private static Source blob(String digest, String fileName) {
        return Source.newBuilder(at(SourceKind.BLOB, PREFIX + digest))
                .setSha256(digest)
                .setFileName(fileName)
                .build();
    }

    private Optional<Source> uploaded(Field field, String purpose) {
        return field.word()
                .flatMap(path -> Optional.ofNullable(uploads.get(purpose + path))
                        .map(digest -> blob(digest, safeFileName(lastSegment(path))))
                        .or(() -> field.refuse(
                                "'path' names a file on the sender's machine, and nothing was uploaded for it; "
                                        + "use the slipway command, or upload the file and name it with 'blob'")));
    }

    static Optional<String> imageName(Field field) {
        return field.matching(IMAGE, "an image such as nginx:1.27 or registry.example/shop@sha256:...");
    }

    private static Optional<Source> image(Field field) {
        return imageName(field).map(reference -> {
            int at = reference.indexOf("@" + PREFIX);
            String digest = at < 0 ? null : reference.substring(at + 1 + PREFIX.length());
            return Source.newBuilder(at(SourceKind.IMAGE, reference))
                    .setSha256(digest)
                    .build();
        });
    }

    private static Optional<String> url(Field field) {
        return field.word().flatMap(text -> {
            if (SPACE.matcher(text).find()) {
                return field.refuse("a URL cannot hold spaces or line breaks; write a space as %20");
            }
            Matcher url = URL.matcher(text);
            if (!url.matches()) {
                return field.refuse(
                        text.toLowerCase(Locale.ROOT).startsWith("http")
                                ? "expected a URL such as https://host/app.tar.gz; in a password, write / ? # as %2F %3F %23"
                                : "expected a URL that starts with http:// or https://; for a local file, use 'path'");
            }
            if (url.group("port") != null
                    && Field.wholeNumber(url.group("port"), 1, 65_535).isEmpty()) {
                return field.refuse("the URL's port must be from 1 to 65535");
            }
            return Optional.of(url.group("scheme").toLowerCase(Locale.ROOT) + text.substring(url.end("scheme")));
        });
    }

    private static Optional<String> digest(Field field) {
        return field.matching(DIGEST, "a SHA-256 digest: 64 hexadecimal digits, with or without 'sha256:' before them")
                .map(digest -> digest.substring(digest.length() - 64).toLowerCase(Locale.ROOT));
    }

    private static void pin(Source source, String digest, Field field) {
        String known = source.getSha256();
        if (known == null) {
            source.setSha256(digest);
        } else if (!known.equals(digest)) {
            field.fault("expected the digest " + digest + ", but the source has " + known);
        }
    }

    private static String lastSegment(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    private static String safeFileName(String name) {
        return FILE_NAME.matcher(name).matches() ? Field.trim(name) : Sources.UNNAMED;
    }
}
