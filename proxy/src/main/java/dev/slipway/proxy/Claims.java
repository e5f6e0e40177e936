package dev.slipway.proxy;

import dev.slipway.proxy.api.Orders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Which route has each port and each host name. Gateways refuse a plan that asks for another environment's, but two may
 * race. Then whoever has it keeps it.
 */
record Claims(Map<Integer, Orders.Route> ports, Map<String, Orders.Route> hosts) {
    static final Claims NONE = new Claims(Map.of(), Map.of());

    Claims next(List<Orders.Route> routes) {
        return new Claims(settle(ports, routes, Orders.Route::ports), settle(hosts, routes, Orders.Route::hosts));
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
