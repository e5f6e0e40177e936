package dev.slipway.node.source;

import dev.slipway.node.driver.Steps;
import dev.slipway.node.transfer.Hold;
import dev.slipway.schemas.status.Stage;
import java.util.HashSet;
import java.util.Set;

/** Lets one preparation at a time make each thing, so that the others find it made. Thread-safe. */
public final class RecipeLocks {

    private final Set<String> inHand = new HashSet<>();

    /** Waits, in QUEUED, until nobody else is at this recipe. Close the result when it is made. */
    public synchronized Hold take(String recipe, Steps steps) throws InterruptedException {
        if (inHand.contains(recipe)) {
            steps.enter(Stage.QUEUED, "Waiting for another instance on this node, which needs the same artifact", null);
        }
        while (!inHand.add(recipe)) {
            wait();
        }
        return () -> give(recipe);
    }

    private synchronized void give(String recipe) {
        inHand.remove(recipe);
        notifyAll();
    }
}
