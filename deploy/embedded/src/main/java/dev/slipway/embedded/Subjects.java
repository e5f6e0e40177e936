package dev.slipway.embedded;

import dev.slipway.embedded.RegistryFile.Entry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaParser;

/** The registry's content and rules. A change is on disk before anyone sees it. Safe for any number of threads. */
final class Subjects {

    /** Stands for the whole registry where a subject's name is expected. No route can name it as a subject. */
    static final String GLOBAL = "";

    private final RegistryFile file;
    private final List<Entry> entries = new ArrayList<>();
    private final Map<Integer, String> textsById = new HashMap<>();
    private final Map<String, Integer> idsByText = new HashMap<>();
    private final Map<String, List<Version>> versionsBySubject = new TreeMap<>();
    private final Map<String, Compatibility> levels = new HashMap<>(Map.of(GLOBAL, Compatibility.BACKWARD));

    record Version(String subject, int number, int id, String text) {

        Schema schema() {
            return parse(text);
        }
    }

    Subjects(RegistryFile file) throws IOException {
        this.file = file;
        file.read().forEach(this::apply);
    }

    static Schema parse(String text) {
        try {
            return new SchemaParser().parse(text).mainSchema();
        } catch (RuntimeException e) {
            throw Refusal.INVALID_SCHEMA.because("Invalid schema: " + e.getMessage());
        }
    }

    synchronized List<String> names() {
        return List.copyOf(versionsBySubject.keySet());
    }

    synchronized List<Version> versions(String subject) {
        List<Version> versions = versionsOrNone(subject);
        if (versions.isEmpty()) {
            throw Refusal.NO_SUCH_SUBJECT.because("Subject '" + subject + "' not found.");
        }
        return versions;
    }

    synchronized List<Version> versionsOrNone(String subject) {
        return List.copyOf(versionsBySubject.getOrDefault(subject, List.of()));
    }

    synchronized String text(int id) {
        String text = textsById.get(id);
        if (text == null) {
            throw Refusal.NO_SUCH_SCHEMA.because("Schema " + id + " not found.");
        }
        return text;
    }

    synchronized List<Version> uses(int id) {
        String text = text(id);
        return versionsBySubject.values().stream()
                .flatMap(List::stream)
                .filter(version -> version.text().equals(text))
                .toList();
    }

    synchronized Optional<Version> find(String subject, Schema schema) {
        String text = schema.toString();
        return versionsOrNone(subject).stream()
                .filter(version -> version.text().equals(text))
                .findFirst();
    }

    /** Registering a schema again gives the version that it has. The same schema has one ID in all subjects. */
    synchronized Version register(String subject, Schema schema) {
        return find(subject, schema).orElseGet(() -> {
            List<String> faults = level(subject).faults(schema, versionsOrNone(subject));
            if (!faults.isEmpty()) {
                throw Refusal.INCOMPATIBLE.because("The schema is incompatible with an earlier one of subject '%s': %s"
                        .formatted(subject, String.join("; ", faults)));
            }
            commit(new Entry(subject, schema.toString(), null));
            return find(subject, schema).orElseThrow();
        });
    }

    synchronized Optional<Compatibility> ownLevel(String subject) {
        return Optional.ofNullable(levels.get(subject));
    }

    synchronized Compatibility level(String subject) {
        return ownLevel(subject).or(() -> ownLevel(GLOBAL)).orElseThrow();
    }

    synchronized void setLevel(String subject, Compatibility level) {
        if (levels.get(subject) != level) {
            commit(new Entry(subject, null, level.name()));
        }
    }

    private void commit(Entry entry) {
        List<Entry> next = new ArrayList<>(entries);
        next.add(entry);
        try {
            file.write(next);
        } catch (IOException e) {
            throw Refusal.STORE_FAILED.because("Could not store the change: " + e);
        }
        apply(entry);
    }

    /** IDs and version numbers follow from the order of the entries. */
    private void apply(Entry entry) {
        entries.add(entry);
        String level = entry.compatibility();
        if (level != null) {
            levels.put(entry.subject(), Compatibility.named(level));
        }
        String text = entry.schema();
        if (text != null) {
            int id = idsByText.computeIfAbsent(text, unused -> textsById.size() + 1);
            textsById.put(id, text);
            List<Version> versions = versionsBySubject.computeIfAbsent(entry.subject(), unused -> new ArrayList<>());
            versions.add(new Version(entry.subject(), versions.size() + 1, id, text));
        }
    }
}
