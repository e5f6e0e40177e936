package dev.slipway.proxy;

import dev.slipway.proxy.api.Orders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Which route has each port and each host name. Gateways refuse a plan that asks for another environment's, but two may
 * race. Then whoever has it keeps it.
 */
record Claims(Map<Integer, Orders.Route> ports, Map<String, Orders.Route> hosts) {
    static final Claims NONE = new Claims(Map.of(), Map.of());

    /** The names need their two ports to themselves, and get them unless another environment has one as its stable port. */
    Claims next(Orders orders) {
        Map<Integer, Orders.Route> nextPorts = settle(ports, orders.routes(), Orders.Route::ports);
        Map<String, Orders.Route> nextHosts = settle(hosts, orders.routes(), Orders.Route::hosts);
        List<Integer> shared =
                List.of(orders.listening().httpPort(), orders.listening().httpsPort());
        boolean taken = shared.stream()
                .filter(ports::containsKey)
                .flatMap(port -> Stream.ofNullable(nextPorts.get(port)))
                .anyMatch(holder -> nextHosts.values().stream()
                        .noneMatch(named ->
                                named.name().environment().equals(holder.name().environment())));
        if (taken) {
            nextHosts.clear();
        } else if (!nextHosts.isEmpty()) {
            shared.forEach(nextPorts::remove);
        }
        return new Claims(nextPorts, nextHosts);
    }

    private static <K> Map<K, Orders.Route> settle(
            Map<K, Orders.Route> before, List<Orders.Route> routes, Function<Orders.Route, List<K>> asked) {
        Map<K, Orders.Route> owners = new HashMap<>();
        for (Orders.Route route : routes) {
            for (K key : asked.apply(route)) {
                Orders.Route former = before.get(key);
                if (!owners.containsKey(key) || (former != null && former.name().equals(route.name()))) {
                    owners.put(key, route);
                }
            }
        }
        return owners;
    }
}
