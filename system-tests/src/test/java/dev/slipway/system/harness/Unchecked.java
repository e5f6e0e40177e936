package dev.slipway.system.harness;

import java.util.concurrent.Callable;

/** A test has nothing to do about a checked exception but fail. */
public final class Unchecked {

    private Unchecked() {}

    public static <T> T get(Callable<T> action) {
        try {
            return action.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
