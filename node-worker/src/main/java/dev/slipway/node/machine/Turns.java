package dev.slipway.node.machine;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

/**
 * Limits how many jobs of one kind go on at once, first come first served. Those who ask for the same job share one
 * turn. No environment gets the last turn on top of its others, so however slow its jobs are, the rest get by.
 */
public final class Turns {

    private final int limit;
    private final List<Turn> queue = new ArrayList<>();
    private final Map<Object, Job> going = new HashMap<>();

    public Turns(int limit) {
        this.limit = limit;
    }

    /** Takes a place in the queue, which closing gives up. */
    public synchronized Turn ask(String environment, Object job) {
        var turn = new Turn(environment, job);
        queue.add(turn);
        admit();
        return turn;
    }

    private void admit() {
        for (Iterator<Turn> waiting = queue.iterator(); waiting.hasNext(); ) {
            Turn turn = waiting.next();
            if (going.containsKey(turn.job) || hasRoomFor(turn.environment)) {
                going.computeIfAbsent(turn.job, job -> new Job(turn.environment, new HashSet<>()))
                        .sharers()
                        .add(turn);
                waiting.remove();
                turn.granted.countDown();
            }
        }
    }

    private boolean hasRoomFor(String environment) {
        return going.size() < limit
                && going.values().stream()
                                .filter(job -> job.environment().equals(environment))
                                .count()
                        < Math.max(1, limit - 1);
    }

    private synchronized void leave(Turn turn) {
        queue.remove(turn);
        Job job = going.get(turn.job);
        if (job != null && job.sharers().remove(turn) && job.sharers().isEmpty()) {
            going.remove(turn.job);
            admit();
        }
    }

    private record Job(String environment, Set<Turn> sharers) {}

    /** A place in the queue, and then the right to go ahead. */
    public final class Turn implements AutoCloseable {

        private final String environment;
        private final Object job;
        private final CountDownLatch granted = new CountDownLatch(1);

        private Turn(String environment, Object job) {
            this.environment = environment;
            this.job = job;
        }

        public boolean isGranted() {
            return granted.getCount() == 0;
        }

        public void await() throws InterruptedException {
            granted.await();
        }

        @Override
        public void close() {
            leave(this);
        }
    }
}
