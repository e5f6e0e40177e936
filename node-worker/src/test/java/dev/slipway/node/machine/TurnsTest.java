package dev.slipway.node.machine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TurnsTest {

    private final Turns turns = new Turns(2);

    @Test
    void thoseWhoShareAJobShareOneTurnUntilTheLastLeaves() {
        Turns.Turn first = turns.ask("shop", "app");
        turns.ask("blog", "other");
        Turns.Turn sharer = turns.ask("wiki", "app");
        Turns.Turn queued = turns.ask("mail", "third");
        assertThat(sharer.isGranted()).isTrue();

        first.close();
        assertThat(queued.isGranted()).isFalse();
        sharer.close();
        assertThat(queued.isGranted()).isTrue();
    }

    @Test
    void oneEnvironmentNeverTakesEveryTurn() {
        turns.ask("shop", "a");

        assertThat(turns.ask("shop", "b").isGranted()).isFalse();
        assertThat(turns.ask("blog", "c").isGranted()).isTrue();
    }

    @Test
    void turnsGoInOrderAndOneWhoLeftTheQueueIsPassedOver() {
        Turns.Turn first = turns.ask("shop", "a");
        Turns.Turn cancelled = turns.ask("shop", "b");
        Turns.Turn next = turns.ask("shop", "c");
        Turns.Turn last = turns.ask("shop", "d");

        cancelled.close();
        first.close();

        assertThat(next.isGranted()).isTrue();
        assertThat(last.isGranted()).isFalse();
    }
}
