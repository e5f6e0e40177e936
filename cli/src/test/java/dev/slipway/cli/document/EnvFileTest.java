package dev.slipway.cli.document;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnvFileTest {

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileIsReadAsWindowsSavesIt(String charset) {
        EnvFile file = EnvFile.parse("\uFEFFA=é\r\n\r\nB=\"x\r\ny\"\r\n".getBytes(Charset.forName(charset)));

        assertThat(file.faults()).isEmpty();
        assertThat(file.values()).containsExactly(entry("A", "é"), entry("B", "x\ny"));
    }

    @Test
    void commentsExportsAndSpacesAreNoPartOfAValue() {
        assertThat(values("""
                # A=comment
                  export  A = one two  # it's a comment
                B=a#b=c
                C=#fff
                export=1
                D="a # b" # "c"
                E=it's\\n"""))
                .containsExactly(
                        entry("A", "one two"),
                        entry("B", "a#b=c"),
                        entry("C", "#fff"),
                        entry("export", "1"),
                        entry("D", "a # b"),
                        entry("E", "it's\\n"));
    }

    @Test
    void doubleQuotesHaveEscapesAndSingleQuotesKeepTheirText() {
        assertThat(values("""
                A="a\\n\\t\\"b\\" \\\\n \\$c \\d"
                B=' a\\n"$b" '
                C='it\\'s'
                D='C:\\temp\\'
                E='one
                # two
                F=three
                '
                """))
                .containsExactly(
                        entry("A", "a\n\t\"b\" \\n $c \\d"),
                        entry("B", " a\\n\"$b\" "),
                        entry("C", "it's"),
                        entry("D", "C:\\temp\\"),
                        entry("E", "one\n# two\nF=three\n"));
    }

    @Test
    void whatIsSkippedRepeatedOrNotExpandedIsNoted() {
        EnvFile file = parse("A=\nB= # none\nC=''\nD=1\nD=2\nE=${D}\nF='${D}'\nG=\"\\${D}\"");

        assertThat(file.values())
                .containsExactly(entry("D", "2"), entry("E", "${D}"), entry("F", "${D}"), entry("G", "${D}"));
        assertThat(file.notes()).map(EnvFile.Remark::line).containsExactly(1, 2, 3, 5, 6);
    }

    @Test
    void backticksStayAndAreNoted() {
        EnvFile file = parse("A=`x y`\nB=x`y\nC='`x`'");

        assertThat(file.values()).containsExactly(entry("A", "`x y`"), entry("B", "x`y"), entry("C", "`x`"));
        assertThat(file.notes()).map(EnvFile.Remark::line).containsExactly(1);
    }

    @Test
    void eachFaultHasItsLineAndQuotesNothing() {
        EnvFile file = parse("A='x\ny'\nhunter1\nhunter+2=x\nB=\"hunter\n3\"4\n=hunter5\nC=hunter\0\nD="
                + "hunter".repeat(11_000) + "\nE=\"hunter6\nF=fine\nexport hunter7");

        assertThat(file.faults()).map(EnvFile.Remark::line).containsExactly(3, 4, 5, 7, 8, 9, 10, 12);
        assertThat(file.faults().toString())
                .contains("in line 6", "never closed")
                .doesNotContain("hunter");
    }

    @Test
    void anotherEncodingIsNamed() {
        assertThatThrownBy(() -> EnvFile.parse("A=café\n".getBytes(StandardCharsets.ISO_8859_1)))
                .hasMessageContaining("Windows-1252");
    }

    private static Map<String, String> values(String text) {
        EnvFile file = parse(text);
        assertThat(file.faults()).isEmpty();
        return file.values();
    }

    private static EnvFile parse(String text) {
        return EnvFile.parse(text.getBytes(UTF_8));
    }
}
