package dev.slipway.node.output;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.NodeSettings;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.LogLine;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TranscriptTest {

    private static final String SECRET = "größe-s3cret";

    private Path file;
    private Transcript transcript;

    @BeforeEach
    void start(@TempDir Path folder) {
        AvroBytes.trustGeneratedClasses();
        file = folder.resolve("output");
        transcript = open("1000Gi");
    }

    @Test
    void notesStandInLineWithTheOutput() throws IOException {
        transcript.note("Starting");
        print("one\r\n\ntwo\n");
        transcript.note("Exited");

        assertThat(ship()).containsExactly("NODE Starting", "OUTPUT one", "OUTPUT ", "OUTPUT two", "NODE Exited");
    }

    @Test
    void theNextWorkerGoesOnAfterWhatWasAcknowledged() throws IOException {
        print("sent\n");
        ship();
        print("lost on the way\n");
        transcript.take();

        transcript = open("1000Gi");

        assertThat(ship()).containsExactly("OUTPUT lost on the way");
    }

    @Test
    void aFloodIsHeldBackCutAndMarkedAndItsEndIsKept() throws IOException {
        transcript = open("1");
        print("first\n");
        ship();
        print("flood\n".repeat(200_000) + "the end\n");
        assertThat(ship()).isEmpty();

        transcript.trim();

        assertThat(file).isEmptyFile();
        assertThat(transcript.lastOutput().getLines())
                .hasSize(20)
                .last()
                .extracting(LogLine::getText)
                .isEqualTo("the end");
        List<String> lines = ship();
        assertThat(lines.get(0)).matches("GAP About \\d{7} bytes.*");
        assertThat(lines.subList(1, lines.size()))
                .containsOnly("OUTPUT flood", "OUTPUT the end")
                .endsWith("OUTPUT the end");
    }

    @Test
    void aSecretIsMaskedWhereverAReadEnds() throws IOException {
        for (int shift = 0; shift < 16; shift++) {
            print("x".repeat((128 << 10) - shift) + SECRET + "\n");
            String all = String.join("", ship()) + String.join("", ship());

            assertThat(all.replace("OUTPUT ", "").replace("x", "")).isEqualTo("*****");
        }
    }

    @Test
    void anUnfinishedLineIsShownInTheEndButNotTheStartOfASecret() throws IOException {
        print("password: größe");

        transcript.drain();

        assertThat(ship()).containsExactly("OUTPUT password: ");
    }

    @Test
    void eachLineOfALongSecretIsMaskedAndBytesThatAreNotTextDoNoHarm() throws IOException {
        transcript.hide(List.of("{\n  key-material\n}"));
        Files.write(file, new byte[] {(byte) 0xff});
        print("{ key-material }\n");

        assertThat(ship()).containsExactly("OUTPUT \ufffd{ ***** }");
    }

    @Test
    void aFileThatTheWorkloadEmptiedIsReadFromItsStart() throws IOException {
        print("a long first line\n");
        ship();

        Files.writeString(file, "anew\n");

        assertThat(ship()).hasSize(2).endsWith("OUTPUT anew").first().asString().startsWith("GAP");
    }

    private Transcript open(String rate) {
        var opened =
                new Transcript(LogBatch.newBuilder(), file, new NodeSettings.Output(rate, "1Mi"), Clock.systemUTC());
        opened.hide(List.of(SECRET));
        return opened;
    }

    private void print(String text) throws IOException {
        Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    private List<String> ship() {
        Optional<Transcript.Shipment> shipment = transcript.take();
        shipment.ifPresent(transcript::acknowledge);
        return shipment.stream()
                .flatMap(sent -> sent.batch().getLines().stream())
                .map(line -> line.getOrigin() + " " + line.getText())
                .toList();
    }
}
