package dev.slipway.node.driver.detached;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.output.OutputSegments;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The shell loop that copies a program's output from a pipe into {@link OutputSegments}, with or without a worker. It
 * ends when the pipe's last writer has gone. A file would not do for the program, since {@code >/dev/stderr} empties it.
 *
 * <p>{@code dd} is the one standard tool that writes each read at once and stops after a bounded amount without having
 * read ahead. What it cannot write is dropped, so that the program neither waits nor fails on a full disk.
 */
final class OutputCopier {

    static final List<String> TOOLS = List.of("dd", "wc", "rm");

    /** The most that one failed write loses. */
    private static final int BLOCK_BYTES = 4096;

    /** One {@code dd} copies at most this share of the bound, and a file is full when it has as much. */
    private static final int ROUNDS = 16;

    /**
     * The arguments are the starts of the files. If the file cannot be opened, dd is left with an output that it cannot
     * write to, and drops a block as on a full disk. With POSIXLY_CORRECT, SIGUSR1 does not make it report.
     */
    private static final String LOOP = """
            export POSIXLY_CORRECT=1
            for start do :; done
            hole=
            name() { file=$base.$1; [ "$1" != 0 ] || file=$base; }
            while :; do
              name $start
              report=$(exec 3>&1 1</dev/null; command exec >>"$file"; exec dd bs=$block count=$reads 2>&3)
              failed=$?
              case $report in '0+0 records in'*) exit ;; esac
              size=$(exec wc -c <"$file") || size=0
              end=$((start + size))
              if [ $failed != 0 ] && [ $end != "$hole" ]; then
                hole=$((end + 1))
                start=$hole
                set -- "$@" $start
              elif [ $size -ge $((block * reads)) ]; then
                start=$end
                set -- "$@" $start
              fi
              while [ $# -gt 2 ] && [ $((end - $2)) -ge $keep ]; do
                name $1
                rm -f "$file"
                shift
              done
            done
            """;

    private OutputCopier() {}

    /** Goes on where earlier programs in this workspace left off. It reads standard input. */
    static String script(OutputSegments output, long maxBytes, String searchPath) throws StepFailure, IOException {
        long round = Math.max(1, maxBytes / ROUNDS);
        long block = Math.min(BLOCK_BYTES, round);
        String starts = output.list().stream()
                .map(segment -> Long.toString(segment.start()))
                .collect(Collectors.joining(" "));
        // Beyond what is kept there is the oldest file, of up to two rounds, and the round under way.
        return "PATH=%s base=%s block=%s reads=%s keep=%s\nset -- %s\n%s"
                .formatted(
                        searchPath,
                        LaunchScript.quote(output.file(0)),
                        block,
                        round / block,
                        maxBytes - 3 * round,
                        starts.isEmpty() ? "0" : starts,
                        LOOP);
    }
}
