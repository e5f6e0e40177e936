package dev.slipway.node.driver.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgramFileTest {

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "23212f62696e2f73680d0a6c730d0a, Windows line ends",
        "efbbbf23212f62696e2f73680a, byte order mark",
        "cffaedfe0c000001, macOS",
        "cafebabe00000002, macOS",
        "4d5a90000300, for Windows",
        "7f454c4602020100000000000000000000020016, for s390x",
    })
    void whatCannotRunIsNamed(String beginning, String cause) throws IOException {
        Path file = Files.write(folder.resolve("program"), HexFormat.of().parseHex(beginning));

        assertThat(ProgramFile.obstacleIn(file).orElseThrow()).contains(cause);
    }

    @Test
    void aProgramOfThisMachineAndAScriptWithAReturnFurtherDownAreLeftAlone() throws IOException {
        assertThat(ProgramFile.obstacleIn(Path.of("/bin/sh"))).isEmpty();
        assertThat(ProgramFile.obstacleIn(Files.writeString(folder.resolve("tolerant"), "#!/usr/bin/perl -w\r\n")))
                .isEmpty();
        assertThat(ProgramFile.obstacleIn(Files.writeString(folder.resolve("run"), "#!/bin/sh\nprintf '\r\n'")))
                .isEmpty();
    }
}
