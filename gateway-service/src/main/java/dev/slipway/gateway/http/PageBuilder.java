package dev.slipway.gateway.http;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Fills a page with items in the order of their keys. A page of large items ends before its limit. */
public final class PageBuilder<T> {

    private static final int MAX_BYTES = 4 << 20;

    private final int limit;
    private final List<T> items = new ArrayList<>();
    private long bytes;
    private String lastKey = "";
    private boolean more;

    public PageBuilder(Paging paging) {
        limit = paging.limit();
    }

    /** False when the page is full without this item. */
    public boolean offer(String key, int size, Supplier<T> item) {
        more = items.size() >= limit || bytes >= MAX_BYTES;
        if (!more) {
            items.add(item.get());
            bytes += size;
            lastKey = key;
        }
        return !more;
    }

    public Page<T> build() {
        return new Page<>(List.copyOf(items), more ? Paging.cursorAfter(lastKey) : null);
    }
}
