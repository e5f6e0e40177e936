package dev.slipway.node.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.control.AssignmentListener;
import dev.slipway.node.control.Assignments;
import dev.slipway.schemas.link.Down;
import dev.slipway.schemas.link.DownKind;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AssignmentSetTest {

    private static final String WEB = "edge-1/shop/web/0";

    private final List<String> heard = new ArrayList<>();
    private final AtomicLong time = new AtomicLong();

    @TempDir
    Path data;

    private AssignmentSet set;

    @BeforeEach
    void startWorker() throws IOException {
        AvroBytes.trustGeneratedClasses();
        Files.createDirectories(data.resolve("journal"));
        set = new AssignmentSet(
                "edge-1",
                new LinkFiles(data),
                new AssignmentListener() {
                    @Override
                    public void caughtUp(Map<AssignmentKey, Assignment> assignments, Set<AssignmentKey> unreadable) {
                        heard.add("all " + assignments.keySet() + " but " + unreadable);
                    }

                    @Override
                    public void assigned(AssignmentKey key, Assignment assignment) {
                        heard.add("now " + key);
                    }
                },
                time::get);
        set.newLink("ours", "10.0.0.2");
    }

    @Test
    void aSetThatIsCutOffIsNeverHeardOfAndLeavesNothingInTheNext() throws IOException {
        set.begin();
        set.take(assignment("edge-1/shop/old/0", 3));
        set.newLink("ours", "10.0.0.2");
        assertThatThrownBy(() -> set.end(9)).isInstanceOf(IOException.class);
        assertThat(heard).isEmpty();

        set.begin();
        set.take(assignment(WEB, 4));
        set.take(assignment("edge-2/shop/web/1", 5));
        set.take(Down.newBuilder()
                .setKind(DownKind.UNREADABLE)
                .setKey("edge-1/shop/db/0")
                .build());
        set.end(9);
        set.take(assignment(WEB, 10));

        assertThat(heard).containsExactly("all [" + WEB + "] but [edge-1/shop/db/0]", "now " + WEB);
    }

    @Test
    void anOlderSetIsBelievedOnlyOnceItHasStayedOlderAlsoAfterARestart() throws IOException {
        whole(5);
        set.take(assignment(WEB, 9));
        startWorker();
        heard.clear();

        assertThatThrownBy(() -> whole(8)).hasMessageContaining("older");
        time.addAndGet(Duration.ofSeconds(19).toNanos());
        assertThatThrownBy(() -> whole(8)).hasMessageContaining("older");
        assertThat(heard).isEmpty();

        time.addAndGet(Duration.ofSeconds(1).toNanos());
        whole(8);
        whole(8);
        assertThat(heard).hasSize(2);
    }

    @Test
    void theOffsetsOfARestoredClusterAreNotComparedWithTheOld() throws IOException {
        whole(500);
        set.newLink("restored", "10.0.0.2");

        whole(2);

        assertThat(heard).hasSize(2);
    }

    private void whole(long offset) throws IOException {
        set.begin();
        set.end(offset);
    }

    private static Down assignment(String key, long offset) {
        return Down.newBuilder()
                .setKind(DownKind.ASSIGNMENT)
                .setKey(key)
                .setAssignment(Assignments.nothing(AssignmentKey.parse(key)))
                .setOffset(offset)
                .build();
    }
}
