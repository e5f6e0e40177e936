package dev.slipway.model;

import dev.slipway.schemas.plan.ExposedPorts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads what a container reaches by name, and what it offers to those that reach it so. */
final class LinkReader {

    /** Compose's names may hold underscores, and resolvers look those up in the hosts file like any other. */
    private static final Pattern HOST = Pattern.compile("(?!(?i:localhost)$)(?![\\d.]+$)\\w[\\w.-]{0,252}");

    private static final int MOST_LINKS = 200;

    private LinkReader() {}

    /** A list of workloads, or a mapping from host names to workloads. */
    static Map<String, String> links(Field field) {
        Map<String, String> links = field.node() instanceof Node.Sequence
                ? field.list("[db]", Field::dnsLabel).stream()
                        .distinct()
                        .collect(Collectors.toMap(name -> name, name -> name))
                : field.map(
                        "[db] or {database: db}",
                        (host, workload) -> HOST.matcher(host).matches()
                                ? workload.dnsLabel()
                                : workload.refuse(
                                        "expected a host name other than localhost, found " + Excerpts.quoted(host)));
        if (links.size() > MOST_LINKS) {
            field.fault("expected at most " + MOST_LINKS + " names, found " + links.size());
            return Map.of();
        }
        return links;
    }

    static List<String> exposed(Field field, int most) {
        var ports = new TreeSet<>(field.list(
                "[5432, 53/udp] or [image]",
                port -> port.as(
                        "a port such as 5432 or 53/udp, or 'image'",
                        word -> word.equalsIgnoreCase(ExposedPorts.OF_THE_IMAGE)
                                ? Optional.of(ExposedPorts.OF_THE_IMAGE)
                                : ExposedPorts.parse(word).map(ExposedPorts::nameOf))));
        if (ports.size() > most) {
            field.fault("expected at most " + most + " ports, found " + ports.size());
            return List.of();
        }
        return List.copyOf(ports);
    }
}
