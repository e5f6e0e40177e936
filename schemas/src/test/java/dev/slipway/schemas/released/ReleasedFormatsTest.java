package dev.slipway.schemas.released;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.idl.IdlReader;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Today's records and topics, against those of every release. */
class ReleasedFormatsTest {

    private static final Path RELEASED = Path.of("../released");

    private static final String PARCEL = """
            namespace post;
            enum Size { UNKNOWN, SMALL, LARGE } = UNKNOWN;
            record Label { string text = ""; }
            record Parcel { int grams = 0; array<Size> sizes = []; timestamp_ms? sentAt = null; Label? label = null; }
            record Receipt { long number = 0; }
            """;

    @TempDir
    Path releases;

    @BeforeAll
    static void recordIfAsked() throws IOException {
        String version = System.getProperty("slipway.record");
        if (version != null) {
            Formats.current().writeTo(RELEASED.resolve(version));
        }
    }

    @Test
    void thisBuildAndEveryReleaseReadEachOther() throws IOException {
        assertThat(breaks(Formats.current(), RELEASED))
                .as("see docs/compatibility.md")
                .isEmpty();
    }

    @Test
    void recordsOnTopicsInStoresAndInFilesAreAllCovered() {
        assertThat(Formats.current().records())
                .extracting(Schema::getName)
                .contains("DeploymentStatus", "Workload", "StoredEnvironment", "GenerationEntry", "Checkpoint");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int grams = 0;    | int grams = 0; int cents; | post.Parcel cannot read what that release wrote: cents
            int grams = 0;    | long grams = 0;           | post.Parcel cannot be read by that release
            int grams = 0;    | int? grams = null;        | post.Parcel.grams was int and is nullable
            int grams = 0;    | ''                        | post.Parcel.grams is gone
            int grams = 0;    | int weight = 0;           | post.Parcel.grams is gone
            string text = ""; | int text = 0;             | post.Label cannot read what that release wrote
            SMALL, LARGE      | SMALL, HUGE               | post.Parcel.sizes has lost the symbol LARGE
            timestamp_ms?     | long?                     | post.Parcel.sentAt was timestamp-millis and is long
            record Receipt    | record Slip               | post.Receipt is gone
            """)
    void aPlantedBreakIsCaught(String before, String after, String complaint) throws IOException {
        formats(PARCEL).writeTo(releases.resolve("1"));

        assertThat(breaks(formats(PARCEL.replace(before, after)), releases))
                .anyMatch(found -> found.startsWith("1: " + complaint));
    }

    @Test
    void additionsPass() throws IOException {
        formats(PARCEL).writeTo(releases.resolve("1"));
        String grown = PARCEL.replace("SMALL,", "TINY, SMALL,").replace("int grams", "int cents = 0; int grams")
                + "record Van { int wheels; }";

        assertThat(breaks(formats(grown), releases)).isEmpty();
    }

    @Test
    void aChangeThatOnlyAnOlderReleaseMindsIsCaught() throws IOException {
        formats(PARCEL).writeTo(releases.resolve("1"));
        formats(PARCEL.replace("int grams", "int cents = 0; int grams")).writeTo(releases.resolve("2"));

        assertThat(breaks(formats(PARCEL.replace("int grams", "int cents; int grams")), releases))
                .singleElement()
                .asString()
                .startsWith("1: post.Parcel cannot read");
    }

    @Test
    void aTopicMayBeAddedButNotChanged() {
        var released = new Formats(List.of(), List.of("parcels partitions=3"));

        assertThat(new Formats(List.of(), List.of("vans partitions=1", "parcels partitions=3")).breaks(released))
                .isEmpty();
        assertThat(new Formats(List.of(), List.of("parcels partitions=6")).breaks(released))
                .containsExactly("this topic has changed or is gone: parcels partitions=3");
    }

    private static List<String> breaks(Formats formats, Path folder) throws IOException {
        List<String> breaks = new ArrayList<>();
        try (Stream<Path> entries = Files.list(folder)) {
            List<Path> all = entries.filter(Files::isDirectory).sorted().toList();
            assertThat(all).as("the releases in %s", folder).isNotEmpty();
            for (Path release : all) {
                formats.breaks(Formats.readFrom(release))
                        .forEach(found -> breaks.add(release.getFileName() + ": " + found));
            }
        }
        return breaks;
    }

    private Formats formats(String idl) throws IOException {
        Path file = Files.writeString(releases.resolve("post.avdl"), idl);
        List<Schema> records = new IdlReader()
                .parse(file).getNamedSchemas().values().stream()
                        .filter(schema -> schema.getType() == Schema.Type.RECORD)
                        .toList();
        return new Formats(records, List.of());
    }
}
