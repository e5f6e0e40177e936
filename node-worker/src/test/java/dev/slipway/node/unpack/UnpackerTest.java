package dev.slipway.node.unpack;

import static dev.slipway.node.unpack.Archives.file;
import static dev.slipway.node.unpack.Archives.folder;
import static dev.slipway.node.unpack.Archives.hardLink;
import static dev.slipway.node.unpack.Archives.pack;
import static dev.slipway.node.unpack.Archives.symlink;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.unpack.Archives.Item;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.zip.Zip64Mode;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.unit.DataSize;

class UnpackerTest {

    @TempDir
    Path temp;

    private final List<Long> progress = new ArrayList<>();
    private UnpackLimits limits = new UnpackLimits(DataSize.ofMegabytes(1), 100, DataSize.ofBytes(0));
    private Path work;

    @BeforeEach
    void chooseTheFolder() {
        work = temp.resolve("instance/work");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zip", "tar", "gz", "xz", "zstd", "bzip2"})
    void everyFormatIsToldByItsBytesAndKeepsModesLinksAndNames(String format) throws Exception {
        String longName = "d\u00e9j\u00e0 vu/" + "n".repeat(150);
        byte[] archive = pack(
                format,
                List.of(
                        folder("./app-1.4", 0755),
                        file("./app-1.4/bin/run", "#!/bin/sh", 04750),
                        folder("./app-1.4/locked", 0555),
                        file("./app-1.4/locked/key", "k", 0400),
                        symlink("./app-1.4/bin/key", "../locked/key"),
                        file("./app-1.4/" + longName, "long")));

        unpack(archive, 1);

        assertThat(mode("bin/run")).isEqualTo("rwxr-x---");
        assertThat((int) Files.getAttribute(work.resolve("bin/run"), "unix:mode") & 07000)
                .isZero();
        assertThat(mode("locked")).isEqualTo("rwxr-xr-x");
        assertThat(mode("locked/key")).isEqualTo("r--------");
        assertThat(work.resolve("bin/key")).isSymbolicLink().hasContent("k");
        assertThat(work.resolve(longName)).hasContent("long");
        assertThat(progress).isSorted().endsWith((long) archive.length);
    }

    @Test
    void aZipWithNamesInACodePageIsNamedAsSuch() throws Exception {
        byte[] zip = Archives.zip(List.of(file("men\u00fc", "")), options -> options.setEncoding("IBM437"));

        assertThat(failure(zip, 0, ErrorCode.BAD_ARTIFACT)).contains("code page of Windows");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zip", "gz"})
    void appleDoubleFilesAreLeftOutAndOthersWithSuchANameAreNot(String format) throws Exception {
        unpack(
                pack(
                        format,
                        List.of(
                                file("._conf", "\0\5\u0016\7\0\2"),
                                file("conf/._a", "\0\5\u0016\7\0\2"),
                                file("conf/._b", "own"),
                                file("conf/a", "1"))),
                0);

        assertThat(work.toFile().list()).containsExactly("conf");
        assertThat(work.resolve("conf").toFile().list()).containsExactlyInAnyOrder("._b", "a");
        assertThat(work.resolve("conf/._b")).hasContent("own");
    }

    @ParameterizedTest
    @CsvSource({"gz, tool.gz", "xz, tool.XZ", "zstd, tool.zst", "bzip2, tool.bz2", "gz, tool"})
    void aCompressedFileIsDecompressedAndLosesItsSuffix(String format, String name) throws Exception {
        new Unpacker(limits)
                .unpack(artifact(Archives.compress(format, "#!/bin/sh".getBytes(UTF_8))), name, 0, work, progress::add);

        assertThat(work.resolve(Unpacker.nameIn(work, name)))
                .hasFileName("tool")
                .hasContent("#!/bin/sh")
                .isExecutable();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<!DOCTYPE html>\n<p>",
                "\uFEFF\r\n<html lang=en>",
                "<!-- sso -->\n<HTML>",
                "<?xml version=\"1.0\"?><html>"
            })
    void aLoginPageIsNoArtifactUnlessItsNameSaysSo(String page) throws Exception {
        for (byte[] sent : List.of(page.getBytes(UTF_8), Archives.compress("gz", page.getBytes(UTF_8)))) {
            for (String name : List.of("site.tar.gz", "app.jar", "download")) {
                assertThatThrownBy(() -> new Unpacker(limits).unpack(artifact(sent), name, 0, work, progress::add))
                        .hasMessageContaining("a web page");
            }
            new Unpacker(limits).unpack(artifact(sent), "index.html", 0, work, progress::add);
            assertThat(work.resolve("index.html")).hasBinaryContent(page.getBytes(UTF_8));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"error\": \"log in\"}"})
    void whatIsNamedAsAnArchiveMustBeOne(String content) {
        assertThatThrownBy(() -> new Unpacker(limits)
                        .unpack(artifact(content.getBytes(UTF_8)), "site.tgz", 0, work, progress::add))
                .hasMessageContaining("the content of 'site.tgz'");
    }

    @Test
    void aZipFromWindowsGetsFoldersItsNamesAndRunnableFiles() throws Exception {
        List<Item> items = List.of(file("app\\", "", 0), file("app\\men\u00fc/run.sh", "echo", 0));

        unpack(Archives.zip(items, zip -> zip.setUseLanguageEncodingFlag(false)), 0);

        assertThat(mode("app/men\u00fc/run.sh")).isEqualTo("rwxr-xr-x");
    }

    @Test
    void zip64IsReadAndTheFindersLitterIsLeftOut() throws Exception {
        List<Item> items = List.of(file("app/a", "1"), file("__MACOSX/app/._a", "fork"));

        unpack(Archives.zip(items, zip -> zip.setUseZip64(Zip64Mode.Always)), 1);

        assertThat(work.toFile().list()).containsExactly("a");
    }

    @Test
    void hardLinksShareTheirFileAndALaterEntryReplacesAnEarlierOne() throws Exception {
        unpack(
                pack(
                        "tar",
                        List.of(file("v/a", "1"), hardLink("v/b", "v/a"), hardLink("v/c", "v/a"), file("v/c", "2"))),
                1);

        assertThat(Files.isSameFile(work.resolve("a"), work.resolve("b"))).isTrue();
        assertThat(work.resolve("a")).hasContent("1");
        assertThat(work.resolve("c")).hasContent("2");
    }

    @Test
    void anEntryMayBeWrittenThroughALinkThatStaysInside() throws Exception {
        unpack(pack("tar", List.of(symlink("lib", "usr/lib"), file("lib/a.so", "code"))), 0);

        assertThat(work.resolve("usr/lib/a.so")).hasContent("code");
    }

    static Stream<List<Item>> escapes() {
        return Stream.of(
                List.of(file("../escaped", "x")),
                List.of(file("a/../../escaped", "x")),
                List.of(file("C:/escaped", "x")),
                List.of(symlink("up", ".."), file("up/escaped", "x")),
                List.of(symlink("up", "..")),
                List.of(symlink("here", "."), symlink("up", "here/.."), file("up/escaped", "x")),
                List.of(symlink("up", "later/.."), symlink("later", ".")),
                List.of(hardLink("copy", "../escaped")));
    }

    @ParameterizedTest
    @MethodSource("escapes")
    void nothingLandsOrPointsOutside(List<Item> items) throws Exception {
        assertThat(failure(pack("tar", items), 0, ErrorCode.BAD_ARTIFACT)).contains("leads out of it");

        assertThat(work.getParent().toFile().list()).containsExactly("work");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zip", "tar"})
    void absoluteNamesAndLinksAreRefused(String format) throws Exception {
        Path outside = temp.resolve("outside");

        failure(pack(format, List.of(file(outside.toString(), "x"))), 0, ErrorCode.BAD_ARTIFACT);
        failure(
                pack(format, List.of(symlink("l", temp.toString()), file("l/outside", "x"))),
                0,
                ErrorCode.BAD_ARTIFACT);

        assertThat(outside).doesNotExist();
    }

    @Test
    void aNameInAMessageIsShortAndHasNoControlCharacters() throws Exception {
        String message =
                failure(pack("zip", List.of(file("..\\\u001b[2J" + "x".repeat(900), ""))), 0, ErrorCode.BAD_ARTIFACT);

        assertThat(message).doesNotContain("\u001b").hasSizeLessThan(400);
    }

    @ParameterizedTest
    @ValueSource(strings = {"zip", "tar", "gz", "xz", "zstd", "bzip2"})
    void anArchiveThatIsCutShortIsBad(String format) throws Exception {
        byte[] whole = pack(
                format,
                List.of(file("a", IntStream.range(0, 5000).boxed().toList().toString())));

        failure(Arrays.copyOf(whole, whole.length / 2), 0, ErrorCode.BAD_ARTIFACT);
    }

    @Test
    void aZipWhoseContentIsDamagedIsBad() throws Exception {
        byte[] zip = Archives.zip(List.of(file("a", "intact")), options -> options.setLevel(0));
        zip[new String(zip, ISO_8859_1).indexOf("intact")]++;

        assertThat(failure(zip, 0, ErrorCode.BAD_ARTIFACT)).contains("CRC");
    }

    @Test
    void aStripThatLeavesNothingSaysSo() throws Exception {
        assertThat(failure(pack("gz", List.of(file("app.py", ""))), 1, ErrorCode.BAD_ARTIFACT))
                .contains("strip");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zip", "gz"})
    void theLimitsAreNamedWhenTheyArePassed(String format) throws Exception {
        List<Item> many =
                IntStream.range(0, 101).mapToObj(i -> file("f" + i, "")).toList();
        List<Item> large = List.of(file("a", "0".repeat(600_000)), file("b", "0".repeat(600_000)));

        assertThat(failure(pack(format, many), 0, ErrorCode.BAD_ARTIFACT)).contains("max-entries");
        assertThat(failure(pack(format, large), 0, ErrorCode.BAD_ARTIFACT)).contains("max-size");
        unpack(pack(format, many.subList(0, 100)), 0);
    }

    @Test
    void tooLittleDiskIsNoSpace() throws Exception {
        limits = new UnpackLimits(limits.maxSize(), 100, DataSize.ofTerabytes(1_000_000));

        failure(pack("gz", List.of(file("a", "1"))), 0, ErrorCode.NO_SPACE);
        failure("a program".getBytes(UTF_8), 0, ErrorCode.NO_SPACE);
        assertThat(StepFailure.ofDisk("write", new FileSystemException("a", null, "No space left on device"))
                        .code())
                .isEqualTo(ErrorCode.NO_SPACE);
    }

    @ParameterizedTest
    @CsvSource({
        "download, META-INF/MANIFEST.MF, Main-Class: App, JAR",
        "library.JAR, App.class, '', JAR",
        "site.zip, META-INF/MANIFEST.MF, Created-By: jar, ARCHIVE",
        "download, WEB-INF/web.xml, '', WAR",
        "bundle.zip, app/WEB-INF/web.xml, '', ARCHIVE"
    })
    void jarsAndWarsAreToldFromZipsAndCopiedWhole(String name, String entry, String text, ArtifactKind kind)
            throws Exception {
        Path artifact = artifact(pack("zip", List.of(file(entry, text))));
        var unpacker = new Unpacker(limits);

        unpacker.unpack(artifact, name, 0, work, progress::add);

        assertThat(unpacker.kindOf(artifact, name)).isEqualTo(kind);
        assertThat(work.resolve(kind == ArtifactKind.ARCHIVE ? entry : name)).isRegularFile();
    }

    @Test
    void aJarBehindALaunchScriptIsAJar() throws Exception {
        byte[] jar = ArrayUtils.addAll("#!/bin/sh\n".getBytes(UTF_8), pack("zip", List.of(file("App.class", ""))));

        assertThat(new Unpacker(limits).kindOf(artifact(jar), "app.jar")).isEqualTo(ArtifactKind.JAR);
    }

    static Stream<byte[]> plainFiles() {
        byte[] script = "#!/bin/sh\necho hello\n".repeat(100).getBytes(UTF_8);
        return Stream.of(
                new byte[0], new byte[2048], script, "<!-- a -->\n".repeat(400).getBytes(UTF_8));
    }

    @ParameterizedTest
    @MethodSource("plainFiles")
    void anyOtherFileIsCopiedAndExecutable(byte[] content) throws Exception {
        unpack(content, 1);

        assertThat(work.resolve("misleading.bin")).hasBinaryContent(content);
        assertThat(mode("misleading.bin")).isEqualTo("rwxr-xr-x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zip", "gz"})
    void anInterruptStopsIt(String format) throws Exception {
        Path artifact = artifact(pack(format, List.of(file("a", "1"), file("b", "2"))));

        assertThatThrownBy(() -> new Unpacker(limits)
                        .unpack(
                                artifact,
                                "app",
                                0,
                                work,
                                read -> Thread.currentThread().interrupt()))
                .isInstanceOf(InterruptedException.class);

        assertThat(work.resolve("b")).doesNotExist();
    }

    private void unpack(byte[] bytes, int strip) throws Exception {
        new Unpacker(limits).unpack(artifact(bytes), "misleading.bin", strip, work, progress::add);
    }

    private String failure(byte[] bytes, int strip, ErrorCode code) {
        StepFailure failure = catchThrowableOfType(StepFailure.class, () -> unpack(bytes, strip));
        assertThat(failure).isNotNull();
        assertThat(failure.code()).as(failure.getMessage()).isEqualTo(code);
        return failure.getMessage();
    }

    private Path artifact(byte[] bytes) throws IOException {
        return Files.write(temp.resolve("artifact"), bytes);
    }

    private String mode(String name) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(work.resolve(name)));
    }
}
