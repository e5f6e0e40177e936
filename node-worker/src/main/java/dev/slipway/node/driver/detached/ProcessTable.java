package dev.slipway.node.driver.detached;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds a program's descendants where there is no control group to ask. Only one that has left the session, lost its
 * parent, cleared its environment and redirected its output gets away.
 */
final class ProcessTable {

    /** The variable that every descendant inherits. */
    static final String MARK = "SLIPWAY_LAUNCH";

    private static final int MOST_ROUNDS = 10;

    private List<Row> rows = List.of();
    private long scannedAt = System.nanoTime();

    /**
     * @param output the pipe or the file that the program prints to
     * @param session the launching shell's pid while that is certain to be ours, else negative
     * @param copier the pid of the {@link OutputCopier}, which is left out with its children; negative if there is none
     */
    Set<Long> family(String mark, String output, long session, long copier) {
        List<Row> all = scan(System.nanoTime()).stream()
                .filter(row -> row.facts().pid() != copier && row.facts().parent() != copier)
                .toList();
        Set<Long> family = new HashSet<>();
        for (Row row : all) {
            if (row.facts().session() == session
                    || row.mark().equals(mark)
                    || row.output().equals(output)) {
                family.add(row.facts().pid());
            }
        }
        boolean grew = true;
        while (grew) {
            grew = false;
            for (Row row : all) {
                if (family.contains(row.facts().parent())
                        || family.contains(row.facts().session())) {
                    grew |= family.add(row.facts().pid());
                }
            }
        }
        return family;
    }

    /** For a program that has no output file. One may start another between the look and the kill. */
    void killFamily(String mark, long session) {
        for (int round = 0; round < MOST_ROUNDS; round++) {
            Set<Long> left = family(mark, mark, session, -1);
            if (left.isEmpty()) {
                return;
            }
            left.forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
        }
    }

    List<ProcessFacts> session(long leader) {
        return scan(System.nanoTime()).stream()
                .map(Row::facts)
                .filter(facts -> facts.session() == leader)
                .toList();
    }

    /** Hundreds of instances that stop at once share their scans: any that began after the question answers it. */
    private synchronized List<Row> scan(long askedAt) {
        if (scannedAt - askedAt <= 0) {
            scannedAt = System.nanoTime();
            rows = ProcessFacts.all()
                    .map(facts -> new Row(facts, facts.variable(MARK), facts.output()))
                    .toList();
        }
        return rows;
    }

    private record Row(ProcessFacts facts, String mark, String output) {}
}
