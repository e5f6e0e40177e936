package dev.slipway.node.output;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.NodeSettings;
import dev.slipway.schemas.journal.StoredMask;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.LogLine;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputLogTest {

    private static final String SECRET = "größe-s3cret";

    private OutputSegments output;
    private Path file;
    private OutputLog outputLog;

    @BeforeEach
    void start(@TempDir Path folder) {
        AvroBytes.trustGeneratedClasses();
        output = new OutputSegments(folder);
        file = output.file(0);
        outputLog = open("1000Gi");
    }

    @Test
    void notesStandInLineWithTheOutput() throws IOException {
        outputLog.note("Starting");
        print("one\r\n\ntwo\n");
        outputLog.note("Exited");

        assertThat(ship()).containsExactly("NODE Starting", "OUTPUT one", "OUTPUT ", "OUTPUT two", "NODE Exited");
    }

    @Test
    void outputThatStartsOverAndGrowsToItsOldSizeIsSent() throws Exception {
        print("hello\n");
        outputLog.watch();
        assertThat(ship()).containsExactly("OUTPUT hello");
        // Long enough for the file to count as quiet.
        Thread.sleep(1100);
        assertThat(ship()).isEmpty();

        output.delete();
        outputLog.note("Prepared again");
        print("hello\n");
        IntStream.range(0, 4).forEach(round -> outputLog.watch());

        assertThat(ship()).endsWith("NODE Prepared again", "OUTPUT hello");
    }

    @Test
    void theNextWorkerGoesOnAfterWhatWasAcknowledged() throws IOException {
        print("sent\n");
        ship();
        print("lost on the way\n");
        outputLog.take();

        outputLog = open("1000Gi");

        assertThat(ship()).containsExactly("OUTPUT lost on the way");
    }

    @Test
    void aLineAndASecretThatTwoFilesShareArriveWhole() throws IOException {
        print("one\ntwo größe");
        assertThat(ship()).containsExactly("OUTPUT one");

        Files.writeString(output.file(output.end()), "-s3cret\nthree\n");

        assertThat(ship()).containsExactly("OUTPUT two *****", "OUTPUT three");
    }

    @Test
    void filesThatWereDeletedUnsentAreMarkedAndTheRestOfASecretIsNotShown() throws IOException {
        Files.writeString(output.file(1000), "s3cret\nnext\n");

        assertThat(ship())
                .satisfiesExactly(
                        gap -> assertThat(gap).startsWith("GAP About 1007 bytes"),
                        line -> assertThat(line).isEqualTo("OUTPUT next"));
    }

    @Test
    void whatCouldNotBeWrittenIsMarkedAndNeitherSideOfItShowsPartOfASecret() throws IOException {
        print("before größe");
        Files.writeString(output.file(output.end() + 1), "cret\nafter\n");

        assertThat(ship())
                .containsExactly(
                        "OUTPUT before ",
                        "GAP Output was lost: it could not be written, as on a full disk",
                        "OUTPUT after");
    }

    @Test
    void aFileThatNobodyRotatesIsBoundedWithoutLosingALine() throws Exception {
        List<String> shipped = new ArrayList<>();
        for (int round = 0; round < 40; round++) {
            print(("x".repeat(99) + "\n").repeat(1000));
            outputLog.watch();
            shipped.addAll(ship());
        }

        assertThat(shipped).hasSize(40_000).containsOnly("OUTPUT " + "x".repeat(99));
        Process du = new ProcessBuilder("du", "-k", file.toString()).start();
        assertThat(Long.parseLong(du.inputReader().readLine().replaceFirst("\\s.*", "")))
                .isLessThan(1100);
    }

    @Test
    void aFloodIsHeldBackCutAndMarkedAndItsEndIsKept() throws IOException {
        outputLog = open("1");
        print("first\n");
        ship();
        print("flood, and more of it\n".repeat(100_000) + "the end\n");
        assertThat(ship()).isEmpty();

        outputLog.watch();

        assertThat(ship()).singleElement().asString().matches("GAP About \\d{7} bytes.*");
        assertThat(outputLog.lastOutput().getLines())
                .hasSize(20)
                .last()
                .extracting(LogLine::getText)
                .isEqualTo("the end");
        outputLog.drain();
        assertThat(ship())
                .filteredOn(line -> !line.startsWith("GAP"))
                .containsOnly("OUTPUT flood, and more of it", "OUTPUT the end")
                .endsWith("OUTPUT the end");
    }

    @Test
    void theNextWorkerMasksValuesThatItHasNeverReadWhereverAReadEnds() throws IOException {
        outputLog.hide(List.of("x1", "{\n  key-material\n}"));
        StoredMask stored = outputLog.storedMask();
        assertThat(String.valueOf(stored)).doesNotContain("s3cret", "key-material");

        outputLog = new OutputLog(LogBatch.newBuilder(), output, stored, limits("1000Gi"), Clock.systemUTC());
        outputLog.hide(List.of("another"));

        print(SECRET + " x1 x2 { key-material } another " + SECRET + "\n");
        assertThat(ship()).containsExactly("OUTPUT ***** ***** x2 { ***** } ***** *****");
        for (int shift = 0; shift < 32; shift++) {
            printAndWatch("y".repeat((128 << 10) - shift) + SECRET + "\n");
            String all = String.join("", ship()) + String.join("", ship());

            assertThat(all.replace("OUTPUT ", "").replace("y", "")).isEqualTo("*****");
        }
    }

    @Test
    void aSecretIsMaskedWhereverAReadEnds() throws IOException {
        for (int shift = 0; shift < 16; shift++) {
            printAndWatch("x".repeat((128 << 10) - shift) + SECRET + "\n");
            String all = String.join("", ship()) + String.join("", ship());

            assertThat(all.replace("OUTPUT ", "").replace("x", "")).isEqualTo("*****");
        }
    }

    @Test
    void anUnfinishedLineIsShownInTheEndButNotTheStartOfASecret() throws IOException {
        print("password: größe");

        outputLog.drain();

        assertThat(ship()).containsExactly("OUTPUT password: ");
    }

    @Test
    void eachLineOfALongSecretIsMaskedAndBytesThatAreNotTextDoNoHarm() throws IOException {
        outputLog.hide(List.of("{\n  key-material\n}"));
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

    private OutputLog open(String rate) {
        var opened = new OutputLog(LogBatch.newBuilder(), output, null, limits(rate), Clock.systemUTC());
        opened.hide(List.of(SECRET));
        return opened;
    }

    private static NodeSettings.Output limits(String rate) {
        return new NodeSettings.Output(rate, "1Mi");
    }

    private void print(String text) throws IOException {
        Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** As the shipper's rounds do. Otherwise a test that takes over a second finds the log asleep. */
    private void printAndWatch(String text) throws IOException {
        print(text);
        for (int round = 0; round < OutputLog.QUIET_STRIDE; round++) {
            outputLog.watch();
        }
    }

    private List<String> ship() {
        Optional<OutputLog.Shipment> shipment = outputLog.take();
        shipment.ifPresent(outputLog::acknowledge);
        return shipment.stream()
                .flatMap(sent -> sent.batch().getLines().stream())
                .map(line -> line.getOrigin() + " " + line.getText())
                .toList();
    }
}
