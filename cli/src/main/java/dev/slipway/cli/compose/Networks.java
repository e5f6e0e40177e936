package dev.slipway.cli.compose;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.document.Label;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The services' {@code ports}, and which of them reach each other by name. */
record Networks(List<Service> services, Set<String> declared) {

    private static final Pattern SHORT = Pattern.compile(
            "(?:(?:(?<host>\\[?[\\p{XDigit}:.]*]?):)?(?<published>[\\d-]*):)?(?<target>[\\d-]+)(?:/(?<protocol>(?i)tcp|udp))?");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?");
    private static final int MOST_PORTS = 100;

    /** After all else, since it looks for ports in the texts of others. */
    void write(Service service) {
        if (service.job) {
            Stream.of("ports", "expose")
                    .forEach(key -> service.keys.get(key).ifPresent(ports -> ports.leaveOut("a job has no ports")));
        } else {
            writePorts(service);
        }
        service.keys.entries("networks").forEach((name, network) -> {
            if (!name.equals("default") && !declared.contains(name)) {
                throw network.fault("the top-level 'networks' has no '" + name + "'");
            }
        });
        Map<String, String> links = namesKnownTo(service);
        for (Setting link : service.keys.items("links")) {
            String[] parts = link.text().split(":", 2);
            links.put(
                    parts[parts.length - 1],
                    services.stream()
                            .filter(other -> other.name.equals(parts[0]))
                            .findFirst()
                            .orElseThrow(() -> link.fault("there is no such service"))
                            .workload);
        }
        links.entrySet()
                .removeIf(link -> link.getKey().equals(link.getValue())
                        && (link.getKey().equals(service.workload)
                                || (service.fields.get("dependsOn") instanceof Collection<?> known
                                        && known.contains(link.getKey()))));
        service.put(
                "links",
                links.entrySet().stream().allMatch(link -> link.getKey().equals(link.getValue()))
                        ? List.copyOf(links.keySet())
                        : links);
    }

    /** A name leads to one workload: the service that has it, or else the first that takes it. */
    private Map<String, String> namesKnownTo(Service service) {
        List<Service> known = services.stream()
                .filter(other -> other.equals(service) || (!other.job && areConnected(service, other)))
                .toList();
        Map<String, String> links = new TreeMap<>();
        known.forEach(other -> links.put(other.name, other.workload));
        for (Service other : known) {
            for (String name : namesOf(other)) {
                String holder = links.computeIfAbsent(name, free -> other.workload);
                if (!holder.equals(other.workload)) {
                    other.keys.remark("is not reached as " + name + ", which leads to " + holder);
                }
            }
        }
        return links;
    }

    private void writePorts(Service service) {
        Map<String, Map<String, Object>> ports = new LinkedHashMap<>();
        Set<String> exposed = new LinkedHashSet<>();
        List<Service> callers = services.stream()
                .filter(other -> !other.equals(service) && areConnected(service, other))
                .toList();
        if (!callers.isEmpty()) {
            exposed.add("image");
        }
        service.keys.items("ports").forEach(port -> add(port, ports, exposed));
        for (Setting port : service.keys.items("expose")) {
            Matcher parts = port.matching(SHORT, "a port such as 5432 or 53/udp");
            List<Integer> numbers = numbers(parts.group("target"), port);
            if (fit(numbers, port)) {
                numbers.forEach(number -> exposed.add(number + suffixOf(parts.group("protocol"))));
            }
        }
        Pattern dialled = Pattern.compile("(?<![\\w.-])(?:"
                + namesOf(service).stream().map(Pattern::quote).collect(Collectors.joining("|"))
                + "):([1-9]\\d{1,4})(?![\\w.-])");
        callers.stream()
                .flatMap(caller -> caller.texts.stream())
                .flatMap(text -> dialled.matcher(text).results())
                .map(found -> found.group(1))
                .filter(port -> Integer.parseInt(port) <= 65_535)
                .forEach(exposed::add);
        ports.values()
                .forEach(port -> exposed.remove(port.get("target") + (port.containsKey("protocol") ? "/udp" : "")));
        service.put("ports", ports);
        service.put(
                "expose",
                exposed.stream()
                        .<Object>map(port -> port.matches("\\d+") ? Integer.valueOf(port) : port)
                        .toList());
    }

    private static void add(Setting entry, Map<String, Map<String, Object>> ports, Set<String> exposed) {
        Matcher parts = entry.isText() ? entry.matching(SHORT, "a port such as 8080:80 or 53:53/udp") : null;
        Function<String, String> part = key -> parts == null
                ? entry.text(key.equals("host") ? "host_ip" : key).orElse("")
                : requireNonNullElse(parts.group(key), "");
        List<Integer> targets = numbers(part.apply("target"), entry);
        List<Integer> published =
                part.apply("published").matches("0?") ? List.of() : numbers(part.apply("published"), entry);
        String suffix = suffixOf(part.apply("protocol"));
        if (!fit(targets, entry)) {
            return;
        } else if (!part.apply("host").matches("|0\\.0\\.0\\.0|\\[?::]?")) {
            entry.remark("is not published, since a plan cannot keep a port to " + part.apply("host")
                    + "; the other services still reach it");
            entry.settle();
            targets.forEach(target -> exposed.add(target + suffix));
            return;
        } else if (!published.isEmpty() && published.size() != targets.size()) {
            entry.remark("the node picks the port, from its own range");
        }
        for (int i = 0; i < targets.size(); i++) {
            Map<String, Object> port = new LinkedHashMap<>(Map.of("target", targets.get(i)));
            if (published.size() == targets.size()) {
                port.put("published", published.get(i));
            }
            if (!suffix.isEmpty()) {
                port.put("protocol", "udp");
            }
            String name =
                    entry.text("name").map(Label::of).orElse((suffix.isEmpty() ? "tcp-" : "udp-") + targets.get(i));
            ports.put(port.equals(ports.getOrDefault(name, port)) ? name : name + "-" + ports.size(), port);
        }
    }

    private static List<Integer> numbers(String written, Setting at) {
        Matcher range = RANGE.matcher(written);
        int first = range.matches() ? Integer.parseInt(range.group(1)) : 0;
        int last = first == 0 ? 0 : Integer.parseInt(requireNonNullElse(range.group(2), range.group(1)));
        if (first == 0 || last < first || last > 65_535) {
            throw at.fault("expected a port from 1 to 65535, or a range of them");
        }
        return IntStream.rangeClosed(first, last).boxed().toList();
    }

    private static boolean fit(List<Integer> ports, Setting at) {
        if (ports.size() > MOST_PORTS) {
            at.leaveOut("a workload has at most " + MOST_PORTS + " ports");
        }
        return ports.size() <= MOST_PORTS;
    }

    private static String suffixOf(@Nullable String protocol) {
        return "udp".equalsIgnoreCase(protocol) ? "/udp" : "";
    }

    private static boolean areConnected(Service one, Service other) {
        return !Collections.disjoint(networksOf(one), networksOf(other));
    }

    private static Set<String> networksOf(Service service) {
        Set<String> networks = service.keys.entries("networks").keySet();
        return networks.isEmpty() ? Set.of("default") : networks;
    }

    private static List<String> namesOf(Service service) {
        Stream<String> aliases = service.keys.entries("networks").values().stream()
                .flatMap(network -> network.items("aliases").stream())
                .map(Setting::text);
        Optional<String> hostName = service.keys.text("hostname");
        hostName.filter(name -> !name.equals(service.workload))
                .ifPresent(name -> service.keys
                        .get("hostname")
                        .orElseThrow()
                        .remark("leads to the service, whose own host name is " + service.workload));
        return Stream.of(
                        Stream.of(service.name),
                        service.keys.text("container_name").stream(),
                        hostName.stream(),
                        aliases)
                .flatMap(names -> names)
                .filter(name -> !name.equals("localhost"))
                .distinct()
                .toList();
    }
}
