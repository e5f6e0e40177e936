package dev.slipway.orchestrator.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.state.Name;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class KnownValuesTest {

    private static final Name NAME = new Name("any");

    private final KnownValues known = new KnownValues();

    @Test
    void aRangeIsKnownOnlyOnceAllOfItHasBeenReadAndThenFollowsTheWrites() {
        known.put("a/1", entry(1));
        assertThat(range()).isEmpty();

        known.putRange("a/", new TreeMap<>(Map.of("a/1", entry(1), "a/2", entry(1))));
        known.remove("a/1");
        known.put("a/3", entry(1));
        known.put("a/4", new KnownValues.Entry(null, 0));
        known.put("ab/1", entry(1));

        assertThat(range().orElseThrow()).containsOnlyKeys("a/2", "a/3");
    }

    @Test
    void aValueThatIsWrittenAgainCountsOnce() {
        known.put("a/1", entry(KnownValues.MOST_BYTES - 100));
        known.put("a/1", entry(KnownValues.MOST_BYTES - 100));

        assertThat(known.get("a/1")).isPresent();
    }

    @Test
    void noPartOfARangeIsTakenForTheWholeOnceTheLimitIsPassed() {
        known.putRange("a/", new TreeMap<>(Map.of("a/1", entry(1), "a/2", entry(KnownValues.MOST_BYTES))));
        known.put("a/3", entry(1));

        assertThat(range()).isEmpty();
        assertThat(known.get("a/1")).isEmpty();
    }

    private Optional<SortedMap<String, Name>> range() {
        return known.range(Name.class, "a/", "a0");
    }

    private static KnownValues.Entry entry(int bytes) {
        return new KnownValues.Entry(NAME, bytes);
    }
}
