package dev.slipway.gateway.hook;

import dev.slipway.schemas.access.HookKind;
import java.util.List;
import java.util.Set;

/** One kind of system that calls hooks. To add one, make a bean of this, and give {@link HookKind} a symbol for it. */
interface Sender {

    HookKind kind();

    /** Where it shows the secret, to follow the word "expected". */
    String proof();

    boolean isGenuine(Delivery delivery);

    /** None for a delivery that tells of no new artifact. */
    List<Event> events(Delivery delivery);

    /** Whether it proves itself with a signature, for which the secret itself must be stored. */
    default boolean signs() {
        return false;
    }

    /** The keys of {@link NewHook} that apply to it, apart from the kind. */
    default Set<String> options() {
        return Set.of();
    }

    /** What to add to a new hook's URL. */
    default String query(String secret) {
        return "";
    }
}
