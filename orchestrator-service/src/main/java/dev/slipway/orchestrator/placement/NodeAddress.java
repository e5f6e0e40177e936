package dev.slipway.orchestrator.placement;

import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.fleet.Whereabouts;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host under which something on a node is listed, and who can use it. No name is looked up. */
public record NodeAddress(Node node, String host) {

    /** A wildcard counts too: whoever connects to it reaches their own machine. */
    private static final Pattern LOOPBACK = Pattern.compile(
            "(?i)(.*\\.)?localhost\\.?|0\\.0\\.0\\.0|\\[?([0:]*:0*1?|([0:]*:ffff:)?127(\\.\\d+){1,3})(%[^\\]]*)?]?");

    private static final Pattern URL_HOST = Pattern.compile("://(\\[[^\\]]*]|[^:/]*)");

    /** That of the next instance which the node starts. */
    public static NodeAddress of(Node node) {
        Whereabouts whereabouts = node.whereabouts();
        return new NodeAddress(node, whereabouts == null ? "" : whereabouts.host());
    }

    /** @param addresses an instance's, as {@code host:port}. They share one host, and there are none before its start */
    public static NodeAddress ofInstance(Node node, Map<String, String> addresses) {
        return addresses.values().stream()
                .findFirst()
                .map(address -> new NodeAddress(node, address.substring(0, address.lastIndexOf(':'))))
                .orElseGet(() -> of(node));
    }

    static NodeAddress ofUrl(Node node, String url) {
        Matcher host = URL_HOST.matcher(url);
        return host.find() ? new NodeAddress(node, host.group(1)) : of(node);
    }

    public String nodeId() {
        return node.id();
    }

    public boolean isLoopback() {
        return LOOPBACK.matcher(host).matches();
    }

    /** Where it can be used. */
    public List<NetworkZone> zones() {
        Whereabouts whereabouts = node.whereabouts();
        boolean loopback = isLoopback();
        if (whereabouts == null || !(loopback || whereabouts.behindNat())) {
            return List.of(NetworkZone.EVERYWHERE);
        }
        String site = whereabouts.site();
        return loopback || site == null
                ? List.of(NetworkZone.machine(whereabouts), NetworkZone.UNLOCATED)
                : List.of(NetworkZone.machine(whereabouts), NetworkZone.site(site), NetworkZone.UNLOCATED);
    }

    public boolean isUsableFrom(Node other) {
        return NetworkZone.isInAny(other, zones());
    }
}
