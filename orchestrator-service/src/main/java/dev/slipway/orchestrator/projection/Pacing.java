package dev.slipway.orchestrator.projection;

import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.state.Digests;
import dev.slipway.orchestrator.state.Key;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.status.InstanceStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Spares a large rollout a whole snapshot for each step. While only instances change, gateways get just those. A whole one follows
 * once these add up to its size, or after {@link #LONGEST_LAG}, so the bytes grow with the changes and the public topics keep up.
 *
 * @param snapshot the deployment's ID, or {@link #ENVIRONMENT}
 */
public record Pacing(EnvironmentScope scope, String snapshot) {

    /** No deployment's ID has a dot. */
    static final String ENVIRONMENT = ".";

    public static final Duration LONGEST_LAG = Duration.ofSeconds(10);

    /** Up to this many rows, every snapshot is whole. */
    private static final int SMALL = 32;

    private static final int PAGE_REPLICAS = 8;

    /** Environment, snapshot. */
    private static final Table<Pace> PACES = new Table<>("pace", Pace.class);

    /** Environment, snapshot, workload, first replica. */
    private static final Table<SentPage> PAGES = new Table<>("page", SentPage.class);

    /** @param changes how many have been sent since the last whole snapshot */
    public record Pace(String headDigest, Instant wholeAt, int changes, int changedRows) {}

    public record SentPage(String workload, int firstReplica, String digest) {}

    public record Page(String workload, int firstReplica, int lastReplica, List<InstanceStatus> instances) {}

    public record Changes(@Nullable String deploymentId, long revision, int percent, List<Page> pages) {}

    /**
     * For a snapshot that says something new. Sends its changes if those will do, and else returns true.
     *
     * @param head the snapshot without what {@link Changes} can carry
     */
    boolean needsWhole(
            boolean underWay, List<InstanceStatus> rows, Supplier<Record> head, Function<List<Page>, Changes> changes) {
        Optional<Pace> before = scope.work().get(paceKey());
        if (!underWay || rows.size() <= SMALL) {
            before.ifPresent(this::forget);
            return true;
        }
        String headDigest = Digests.of(scope.work().encode(head.get()));
        List<Page> pages = changedPages(rows);
        int changedRows = pages.stream()
                .mapToInt(page -> Math.max(1, page.instances().size()))
                .sum();
        Optional<Pace> goingOn = before.filter(pace -> pace.headDigest().equals(headDigest)
                && !isOver(pace)
                && pace.changedRows() + changedRows < rows.size());
        if (goingOn.isEmpty()) {
            before.ifPresent(this::eraseChanges);
            scope.work().put(paceKey(), new Pace(headDigest, scope.now(), 0, 0));
            return true;
        }
        Pace pace = goingOn.get();
        scope.work()
                .put(
                        paceKey(),
                        new Pace(headDigest, pace.wholeAt(), pace.changes() + 1, pace.changedRows() + changedRows));
        scope.send(Message.Kind.CHANGES, idOf(pace.changes() + 1), changes.apply(pages));
        scope.timers().passBy(pace.wholeAt().plus(LONGEST_LAG));
        return false;
    }

    /** For a snapshot that says nothing new: whether the topics have waited long enough for what gateways know. */
    boolean isWholeOverdue() {
        Pace pace = scope.work().get(paceKey()).orElse(null);
        if (pace == null || pace.changes() == 0) {
            return false;
        }
        if (!isOver(pace)) {
            scope.timers().passBy(pace.wholeAt().plus(LONGEST_LAG));
            return false;
        }
        eraseChanges(pace);
        scope.work().put(paceKey(), new Pace(pace.headDigest(), scope.now(), 0, 0));
        return true;
    }

    private boolean isOver(Pace pace) {
        return Duration.between(pace.wholeAt(), scope.now()).abs().compareTo(LONGEST_LAG) >= 0;
    }

    /** Notes them as sent. One that has lost all its rows is among them, empty. */
    private List<Page> changedPages(List<InstanceStatus> rows) {
        Map<Key<SentPage>, SentPage> sent = sentPages().stream()
                .collect(Collectors.toMap(this::keyOf, page -> page, (first, second) -> first, LinkedHashMap::new));
        List<Page> changed = new ArrayList<>();
        for (Page page : pagesOf(rows)) {
            var now = new SentPage(
                    page.workload(),
                    page.firstReplica(),
                    Digests.of(scope.work().encode(page)));
            if (!now.equals(sent.remove(keyOf(now)))) {
                scope.work().put(keyOf(now), now);
                changed.add(page);
            }
        }
        sent.forEach((key, gone) -> {
            scope.work().delete(key);
            changed.add(page(gone.workload(), gone.firstReplica(), List.of()));
        });
        return changed;
    }

    private static List<Page> pagesOf(List<InstanceStatus> rows) {
        return rows.stream()
                .collect(Collectors.groupingBy(
                        row -> Map.entry(row.workload(), row.replica() / PAGE_REPLICAS * PAGE_REPLICAS),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .entrySet()
                .stream()
                .map(page -> page(page.getKey().getKey(), page.getKey().getValue(), page.getValue()))
                .toList();
    }

    private static Page page(String workload, int firstReplica, List<InstanceStatus> rows) {
        return new Page(workload, firstReplica, firstReplica + PAGE_REPLICAS - 1, rows);
    }

    private void forget(Pace pace) {
        eraseChanges(pace);
        sentPages().forEach(page -> scope.work().delete(keyOf(page)));
        scope.work().delete(paceKey());
    }

    private void eraseChanges(Pace pace) {
        IntStream.rangeClosed(1, pace.changes())
                .forEach(number -> scope.send(Message.Kind.CHANGES, idOf(number), null));
    }

    private List<SentPage> sentPages() {
        return scope.work().all(PAGES.key(scope.name(), snapshot));
    }

    private Key<SentPage> keyOf(SentPage page) {
        return PAGES.key(scope.name(), snapshot, page.workload(), page.firstReplica());
    }

    private Key<Pace> paceKey() {
        return PACES.key(scope.name(), snapshot);
    }

    private String idOf(int number) {
        return snapshot + "/" + number;
    }
}
