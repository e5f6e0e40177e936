package dev.slipway.cli.document;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderArchiveTest {

    @TempDir
    Path temp;

    @Test
    void onlyContentChangesTheArchive() throws IOException {
        Path app = app("one");
        Path copy = app("two");
        Files.setLastModifiedTime(copy.resolve("read me.txt"), FileTime.fromMillis(0));
        Files.setPosixFilePermissions(copy.resolve("read me.txt"), PosixFilePermissions.fromString("rw-------"));
        Files.writeString(Files.createDirectory(copy.resolve(".git")).resolve("HEAD"), "main");

        assertThat(pack(copy)).isEqualTo(pack(app));

        Files.writeString(copy.resolve("read me.txt"), "other");
        assertThat(pack(copy)).isNotEqualTo(pack(app));
    }

    @Test
    void programsStayExecutableAndLinksStayLinks() throws IOException {
        List<String> entries = new ArrayList<>();
        try (var tar = new TarArchiveInputStream(new GZIPInputStream(new ByteArrayInputStream(pack(app("one")))))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                entries.add("%o %s %s"
                        .formatted(entry.getMode(), entry.getName(), entry.getLinkName())
                        .strip());
            }
        }

        assertThat(entries).containsExactly("755 bin/", "755 bin/run", "644 read me.txt", "755 start bin/run");
    }

    @Test
    void aBuildsUploadLacksWhatItsDockerignoreNamesButNeverItsDockerfile() throws IOException {
        Path app = app("one");
        Files.writeString(
                app.resolve(".dockerignore"),
                "\uFEFF# secrets\r\n.env\r\n/node_modules/\n**/*.log\n*.md\n!READ[M]E.md\ndocker\n");
        var rules = new DockerIgnore(app, "docker/web");

        assertThat(List.of("bin/run", "sub/.env", "README.md", "docs/a.md", "docker/web", ".dockerignore"))
                .allMatch(rules::keeps);
        assertThat(List.of(".env", "node_modules/a/b.js", "a.log", "x/y/a.log", "NOTES.md", "docker/other"))
                .noneMatch(rules::keeps);
        assertThat(rules.mayKeepBelow("docker")).isTrue();
        assertThat(rules.mayKeepBelow("node_modules")).isFalse();
    }

    private Path app(String name) throws IOException {
        Path app = temp.resolve(name);
        Path program =
                Files.writeString(Files.createDirectories(app.resolve("bin")).resolve("run"), "#!/bin/sh\n");
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
        Files.writeString(app.resolve("read me.txt"), "hello");
        Files.createSymbolicLink(app.resolve("start"), Path.of("bin/run"));
        return app;
    }

    private byte[] pack(Path folder) throws IOException {
        Path archive = temp.resolve("packed.tar.gz");
        FolderArchive.write(folder, archive, FolderArchive.ALL);
        return Files.readAllBytes(archive);
    }

    @Test
    void aSlipwayignoreLeavesOutWhatItNamesAndItself(@TempDir Path project) throws IOException {
        Files.writeString(project.resolve(".slipwayignore"), "\uFEFF.venv\r\n**/__pycache__\r\n");

        var rules = DockerIgnore.ofArtifact(project);

        assertThat(List.of("app.py", ".venv/bin/python", "a/__pycache__/b.pyc", ".slipwayignore"))
                .filteredOn(rules::keeps)
                .containsExactly("app.py");
    }
}
