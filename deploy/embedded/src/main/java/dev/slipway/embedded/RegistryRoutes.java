package dev.slipway.embedded;

import dev.slipway.embedded.Subjects.Version;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.util.RawValue;

/** The part of Confluent's REST API that producers and consumers of Avro use. Nothing can be deleted. */
final class RegistryRoutes {

    private final Subjects subjects;
    private final List<Route> routes;

    private record Route(String method, Pattern path, Function<Call, Object> answer, boolean writes) {}

    /** The values are what the stars of the route's path stood for. */
    private record Call(List<String> values, String query, JsonNode body) {

        String subject() {
            return values.isEmpty() ? Subjects.GLOBAL : values.get(0);
        }
    }

    private record VersionBody(String subject, int version, int id, String schema) {

        VersionBody(Version version) {
            this(version.subject(), version.number(), version.id(), version.text());
        }
    }

    RegistryRoutes(Subjects subjects) {
        this.subjects = subjects;
        routes = List.of(
                route("GET", "", call -> Map.of()),
                route("GET", "/schemas/types", call -> List.of("AVRO")),
                route("GET", "/schemas/ids/*", call -> Map.of("schema", subjects.text(id(call)))),
                route("GET", "/schemas/ids/*/schema", call -> new RawValue(subjects.text(id(call)))),
                route(
                        "GET",
                        "/schemas/ids/*/subjects",
                        call -> subjects.uses(id(call)).stream()
                                .map(Version::subject)
                                .toList()),
                route("GET", "/schemas/ids/*/versions", this::uses),
                route("GET", "/subjects", call -> subjects.names()),
                route("POST", "/subjects/*", this::lookUp),
                route("GET", "/subjects/*/versions", this::versionNumbers),
                write("POST", "/subjects/*/versions", this::register),
                route("GET", "/subjects/*/versions/*", call -> new VersionBody(version(call))),
                route(
                        "GET",
                        "/subjects/*/versions/*/schema",
                        call -> new RawValue(version(call).text())),
                route(
                        "POST",
                        "/compatibility/subjects/*/versions",
                        call -> check(call, subjects.versionsOrNone(call.subject()))),
                route("POST", "/compatibility/subjects/*/versions/*", call -> check(call, List.of(version(call)))),
                route("GET", "/config", this::level),
                write("PUT", "/config", this::setLevel),
                route("GET", "/config/*", this::level),
                write("PUT", "/config/*", this::setLevel));
    }

    /** Gives the value to send as JSON, or throws a {@link Refusal.RefusedException}. */
    Object answer(String method, String rawPath, String query, JsonNode body, boolean mayWrite) {
        Refusal refusal = Refusal.NO_SUCH_ROUTE;
        for (Route route : routes) {
            Matcher path = route.path().matcher(rawPath);
            if (path.matches()) {
                if (route.method().equals(method)) {
                    if (route.writes() && !mayWrite) {
                        throw Refusal.READ_ONLY.because("This login may only read");
                    }
                    return route.answer().apply(new Call(values(path), query, body));
                }
                refusal = Refusal.METHOD_NOT_ALLOWED;
            }
        }
        throw refusal.because("This registry has no route " + method + " " + rawPath);
    }

    private Object uses(Call call) {
        return subjects.uses(id(call)).stream()
                .map(use -> Map.of("subject", use.subject(), "version", use.number()))
                .toList();
    }

    private Object versionNumbers(Call call) {
        return subjects.versions(call.subject()).stream().map(Version::number).toList();
    }

    private Object register(Call call) {
        return new VersionBody(subjects.register(call.subject(), schema(call)));
    }

    private Object lookUp(Call call) {
        int versions = subjects.versions(call.subject()).size();
        return subjects.find(call.subject(), schema(call))
                .map(VersionBody::new)
                .orElseThrow(() -> Refusal.NO_SUCH_SCHEMA.because(
                        "Schema not found among the " + versions + " of subject '" + call.subject() + "'."));
    }

    private Object check(Call call, List<Version> against) {
        List<String> faults = subjects.level(call.subject()).faults(schema(call), against);
        return Map.of("is_compatible", faults.isEmpty(), "messages", faults);
    }

    private Object level(Call call) {
        if (subjects.ownLevel(call.subject()).isEmpty()
                && !call.query().matches("(?i)(.*&)?defaultToGlobal=true(&.*)?")) {
            throw Refusal.NO_SUBJECT_COMPATIBILITY.because(
                    "Subject '" + call.subject() + "' has no compatibility level of its own.");
        }
        return Map.of("compatibilityLevel", subjects.level(call.subject()));
    }

    private Object setLevel(Call call) {
        Compatibility level =
                Compatibility.named(call.body().path("compatibility").asString(""));
        subjects.setLevel(call.subject(), level);
        return Map.of("compatibility", level);
    }

    private Version version(Call call) {
        String wanted = call.values().get(1);
        boolean latest = wanted.equals("latest") || wanted.equals("-1");
        if (!latest && !wanted.matches("[1-9][0-9]{0,8}")) {
            throw Refusal.INVALID_VERSION.because("Expected a positive number or 'latest' and found '" + wanted + "'");
        }
        List<Version> versions = subjects.versions(call.subject());
        int number = latest ? versions.size() : Integer.parseInt(wanted);
        if (number > versions.size()) {
            throw Refusal.NO_SUCH_VERSION.because("Version " + number + " not found.");
        }
        return versions.get(number - 1);
    }

    private static int id(Call call) {
        String id = call.values().get(0);
        if (!id.matches("[0-9]{1,9}")) {
            throw Refusal.NO_SUCH_SCHEMA.because("Schema " + id + " not found.");
        }
        return Integer.parseInt(id);
    }

    private static Schema schema(Call call) {
        JsonNode body = call.body();
        if (body.hasNonNull("schemaType")
                && !body.path("schemaType").asString("").equals("AVRO")) {
            throw Refusal.INVALID_SCHEMA.because("This registry takes only Avro schemas");
        }
        if (!body.path("references").isEmpty()) {
            throw Refusal.INVALID_SCHEMA.because("This registry takes no references to other schemas");
        }
        if (!body.path("schema").isString()) {
            throw Refusal.INVALID_SCHEMA.because("Expected the schema as a string in the field 'schema'");
        }
        return Subjects.parse(body.path("schema").asString());
    }

    private static Route route(String method, String path, Function<Call, Object> answer) {
        return new Route(method, pattern(path), answer, false);
    }

    private static Route write(String method, String path, Function<Call, Object> answer) {
        return new Route(method, pattern(path), answer, true);
    }

    private static Pattern pattern(String path) {
        return Pattern.compile(path.replace("*", "([^/]+)") + "/?");
    }

    private static List<String> values(Matcher path) {
        return IntStream.rangeClosed(1, path.groupCount())
                .mapToObj(group -> Objects.requireNonNull(path.group(group)).replace("+", "%2B"))
                .map(value -> URLDecoder.decode(value, StandardCharsets.UTF_8))
                .toList();
    }
}
