package dev.slipway.system.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What other tools would send for an update, by their own files and counts. */
final class Rivals {
    static final List<String> NAMES = List.of("`rsync -z`", "`zstd --patch-from`", "`xdelta3`", "`casync`");
    private static final long SMALL = 10 << 20;

    private Rivals() {}

    /** In the order of their names. */
    static List<Long> bytesFor(Path before, Path after) throws Exception {
        String script = """
        work=$(mktemp -d); trap 'rm -rf $work' EXIT; cd $work
        cp %1$s copy
        LC_ALL=C rsync -zI --no-whole-file --stats --no-human-readable %2$s copy | awk '/^Total bytes/ {sum += $4} END {print sum}'
        zstd -q -%3$d --long=31 --patch-from %1$s -c %2$s | wc -c
        xdelta3 -e -9 -D -B %4$d -s %1$s -c %2$s | wc -c
        casync make --store=store before.caibx %1$s >/dev/null
        touch mark
        casync make --store=store after.caibx %2$s >/dev/null
        find store after.caibx -type f -newer mark -printf '%%s\\n' | awk '{sum += $1} END {print sum}'
        """;
        return output(script.formatted(before, after, Files.size(after) < SMALL ? 19 : 9, Files.size(before)))
                .lines()
                .map(Long::valueOf)
                .toList();
    }

    static String output(String script) throws IOException, InterruptedException {
        Process shell = new ProcessBuilder("sh", "-ec", script)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
        assertThat(shell.waitFor()).as(script + output).isZero();
        return output;
    }
}
