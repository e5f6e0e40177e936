package dev.slipway.gateway.copy;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/** Tells whoever waits for a subject that it has changed. Watchers run on a follower's thread and must not block. */
@Component
public final class Watchers {

    private final Map<Subject, Set<Runnable>> bySubject = new ConcurrentHashMap<>();

    public void add(Subject subject, Runnable watcher) {
        bySubject.compute(subject, (key, known) -> {
            Set<Runnable> watchers = known != null ? known : ConcurrentHashMap.newKeySet();
            watchers.add(watcher);
            return watchers;
        });
    }

    public void remove(Subject subject, Runnable watcher) {
        bySubject.computeIfPresent(subject, (key, watchers) -> {
            watchers.remove(watcher);
            return watchers.isEmpty() ? null : watchers;
        });
    }

    public void wake(Subject subject) {
        bySubject.getOrDefault(subject, Set.of()).forEach(Runnable::run);
    }
}
