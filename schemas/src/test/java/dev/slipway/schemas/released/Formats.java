package dev.slipway.schemas.released;

import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaFormatter;
import org.apache.avro.SchemaParser;
import org.apache.avro.specific.SpecificRecord;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.type.filter.AssignableTypeFilter;
import org.springframework.util.ClassUtils;

/**
 * All that one release stores or sends.
 *
 * @param topics one line for each, with what may never change about it
 */
record Formats(List<Schema> records, List<String> topics) {

    private static final String RECORDS = "records.avsc";
    private static final String TOPICS = "topics.txt";

    /** Every generated record, so that no list can forget one in a store or in a node's files. */
    static Formats current() {
        var scanner = new ClassPathScanningCandidateComponentProvider(false);
        scanner.addIncludeFilter(new AssignableTypeFilter(SpecificRecord.class));
        List<Schema> records = scanner.findCandidateComponents("dev.slipway").stream()
                .map(found -> ClassUtils.resolveClassName(found.getBeanClassName(), null))
                .map(type -> AvroBytes.schemaOf(type.asSubclass(SpecificRecord.class)))
                .sorted(Comparator.comparing(Schema::getFullName))
                .toList();
        return new Formats(records, Topics.ALL.stream().map(Formats::describe).toList());
    }

    static Formats readFrom(Path folder) throws IOException {
        Schema union = new SchemaParser().parse(folder.resolve(RECORDS)).mainSchema();
        return new Formats(union.getTypes(), Files.readAllLines(folder.resolve(TOPICS)));
    }

    void writeTo(Path folder) throws IOException {
        Files.createDirectories(folder);
        Files.writeString(
                folder.resolve(RECORDS), SchemaFormatter.format("json/pretty", Schema.createUnion(records)) + "\n");
        Files.write(folder.resolve(TOPICS), topics);
    }

    /** What keeps these formats and an earlier release's from reading each other without loss. */
    List<String> breaks(Formats earlier) {
        List<String> breaks = new ArrayList<>();
        earlier.topics.stream()
                .filter(topic -> !topics.contains(topic))
                .forEach(topic -> breaks.add("this topic has changed or is gone: " + topic));
        for (Schema before : earlier.records) {
            find(before.getFullName())
                    .ifPresentOrElse(
                            now -> {
                                checkReads(now, before, "cannot read what that release wrote", breaks);
                                checkReads(before, now, "cannot be read by that release", breaks);
                                checkFields(before, now, breaks);
                            },
                            () -> breaks.add(before.getFullName() + " is gone"));
        }
        return breaks;
    }

    private Optional<Schema> find(String name) {
        return records.stream().filter(each -> each.getFullName().equals(name)).findFirst();
    }

    private static void checkReads(Schema reader, Schema writer, String otherwise, List<String> breaks) {
        SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities()
                .forEach(fault -> breaks.add("%s %s: %s (%s at %s)"
                        .formatted(
                                reader.getFullName(),
                                otherwise,
                                fault.getMessage(),
                                fault.getType(),
                                fault.getLocation())));
    }

    /** Avro accepts the loss of a field that has a default, and nearly all have one. The data would be gone, though. */
    private static void checkFields(Schema before, Schema now, List<String> breaks) {
        for (Schema.Field field : before.getFields()) {
            String name = before.getFullName() + "." + field.name();
            Schema.Field kept = now.getField(field.name());
            if (kept == null) {
                breaks.add(name + " is gone");
            } else {
                checkMeaning(name, field.schema(), kept.schema(), breaks);
            }
        }
    }

    /** Avro also accepts a lost symbol, another unit of time and a record from another namespace. */
    private static void checkMeaning(String field, Schema before, Schema now, List<String> breaks) {
        if (!kind(before).equals(kind(now))) {
            breaks.add(field + " was " + kind(before) + " and is " + kind(now));
            return;
        }
        switch (before.getType()) {
            case ENUM ->
                before.getEnumSymbols().stream()
                        .filter(symbol -> !now.hasEnumSymbol(symbol))
                        .forEach(symbol -> breaks.add(field + " has lost the symbol " + symbol));
            case ARRAY -> checkMeaning(field, before.getElementType(), now.getElementType(), breaks);
            case MAP -> checkMeaning(field, before.getValueType(), now.getValueType(), breaks);
            case UNION -> checkMeaning(field, withoutNull(before), withoutNull(now), breaks);
            default -> {}
        }
    }

    private static String kind(Schema schema) {
        return schema.isUnion()
                ? "nullable"
                : Objects.requireNonNullElse(schema.getProp("logicalType"), schema.getFullName());
    }

    private static Schema withoutNull(Schema union) {
        return union.getTypes().stream()
                .filter(type -> !type.isNullable())
                .findFirst()
                .orElseThrow();
    }

    private static String describe(Topic<?> topic) {
        return "%s %s partitions=%d compacted=%s"
                .formatted(topic.name(), topic.type().getName(), topic.partitions(), topic.compacted());
    }
}
