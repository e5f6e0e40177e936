package dev.slipway.model;

import dev.slipway.schemas.plan.Front;
import dev.slipway.schemas.plan.ProxyMode;
import java.net.IDN;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads how a port is served by the nodes' proxies. */
final class FrontReader {
    static final List<String> KEYS = List.of("stable", "hosts", "certificate", "servedOn", "proxy");

    private static final int MOST_HOSTS = 20;
    private static final int MOST_NODES = 100;
    private static final int LONGEST_HOST = 253;
    private static final Pattern HOST = Pattern.compile("(" + Names.DNS_LABEL + "\\.)*(?!\\d+$)" + Names.DNS_LABEL);

    private FrontReader() {}

    /** Its mode is UNKNOWN unless the plan names one, since the default depends on the health check. */
    static Optional<Front> read(Section port) {
        if (port.get("stable").isEmpty() && port.get("hosts").isEmpty()) {
            if (port.lacks("stable") && port.lacks("hosts")) {
                port.forbid("needs 'stable' or 'hosts'", "certificate", "servedOn", "proxy");
            }
            return Optional.empty();
        }
        var front = new Front(
                port.get("stable")
                        .flatMap(number -> number.integer(1, WorkloadReader.MAX_PORT))
                        .orElse(null),
                sorted(port, "hosts", "[shop.example]", MOST_HOSTS, FrontReader::host),
                port.get("certificate").flatMap(WorkloadReader::secretName).orElse(null),
                sorted(port, "servedOn", "[edge-1]", MOST_NODES, Field::dnsLabel),
                port.get("proxy")
                        .flatMap(mode -> mode.oneOf(List.of(ProxyMode.HTTP, ProxyMode.H2C, ProxyMode.TCP)))
                        .orElse(ProxyMode.UNKNOWN));
        if (port.lacks("hosts") || isEmptyList(port, "hosts")) {
            port.forbid("needs 'hosts'", "certificate");
        } else if (front.getProxy() == ProxyMode.TCP) {
            port.forbid("must be http or h2c, since names are told apart in HTTP", "proxy");
        }
        return front.getStable() == null && front.getHosts().isEmpty() ? Optional.empty() : Optional.of(front);
    }

    private static boolean isEmptyList(Section port, String key) {
        return port.get(key)
                .filter(field -> field.node() instanceof Node.Sequence list
                        && list.items().isEmpty())
                .isPresent();
    }

    private static List<String> sorted(
            Section port, String key, String example, int most, Function<Field, Optional<String>> reader) {
        return port.get(key)
                .flatMap(field -> {
                    List<String> items = List.copyOf(new TreeSet<>(field.list(example, reader)));
                    return items.size() <= most
                            ? Optional.of(items)
                            : field.refuse("expected at most " + most + " names, found " + items.size());
                })
                .orElse(List.of());
    }

    private static Optional<String> host(Field field) {
        return field.as("a host name such as shop.example, without a scheme, a port or a wildcard", word -> {
            try {
                return Optional.of(IDN.toASCII(word).toLowerCase(Locale.ROOT).replaceFirst("\\.$", ""))
                        .filter(name -> name.length() <= LONGEST_HOST)
                        .filter(HOST.asMatchPredicate());
            } catch (IllegalArgumentException notAName) {
                return Optional.empty();
            }
        });
    }
}
