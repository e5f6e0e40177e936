package dev.slipway.orchestrator.store;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Maps one of the core's records to a generated Avro class and back, by name. A {@link Duration} {@code x} is the field {@code
 * xMillis}. A record that no field is named after lends its components to its parent, so the core may group what is stored flat.
 * Whatever does not fit throws when the mapping is made.
 */
final class RecordMapping implements Conversion {

    private final Shape shape;
    private final Constructor<?> avroConstructor;
    private final SpecificData model;
    private final List<Schema.Field> unmapped;

    RecordMapping(Class<?> type, Schema schema) {
        Set<Schema.Field> left = new LinkedHashSet<>(schema.getFields());
        model = SpecificData.getForSchema(schema);
        shape = new Shape(type, schema, left);
        Class<?> generated = model.getClass(schema);
        avroConstructor = reflect(generated::getConstructor);
        unmapped = List.copyOf(left);
    }

    /** The fields that the core does not know. They are written with their defaults. */
    List<String> unmappedFields() {
        return unmapped.stream().map(Schema.Field::name).toList();
    }

    @Override
    public SpecificRecord toAvro(Object value) {
        var avro = (SpecificRecord) reflect(avroConstructor::newInstance);
        unmapped.stream()
                .filter(Schema.Field::hasDefaultValue)
                .forEach(field -> avro.put(field.pos(), Conversion.defaultOf(field, model)));
        shape.write(value, avro);
        return avro;
    }

    @Override
    public Object fromAvro(Object avro) {
        return shape.read((SpecificRecord) avro);
    }

    private static <T> T reflect(Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            throw new IllegalStateException("a record does not fit its schema", e);
        }
    }

    private interface Component {

        void write(Object record, SpecificRecord avro);

        @Nullable
        Object read(SpecificRecord avro);
    }

    private record Field(Method accessor, Schema.Field field, boolean optional, Conversion conversion)
            implements Component {

        @Override
        public void write(Object record, SpecificRecord avro) {
            Object value = reflect(() -> accessor.invoke(record));
            avro.put(field.pos(), value == null ? null : conversion.toAvro(value));
        }

        @Override
        public @Nullable Object read(SpecificRecord avro) {
            Object value = avro.get(field.pos());
            if (value == null && !optional) {
                throw new IllegalArgumentException("expected a value for " + field.name());
            }
            return value == null ? null : conversion.fromAvro(value);
        }
    }

    private record Flattened(Method accessor, Shape shape) implements Component {

        @Override
        public void write(Object record, SpecificRecord avro) {
            shape.write(reflect(() -> accessor.invoke(record)), avro);
        }

        @Override
        public Object read(SpecificRecord avro) {
            return shape.read(avro);
        }
    }

    private static final class Shape {

        private final Constructor<?> constructor;
        private final List<Component> components = new ArrayList<>();

        Shape(Class<?> type, Schema schema, Set<Schema.Field> left) {
            RecordComponent[] parts = type.getRecordComponents();
            constructor = reflect(() -> type.getConstructor(
                    Stream.of(parts).map(RecordComponent::getType).toArray(Class<?>[]::new)));
            constructor.setAccessible(true);
            for (RecordComponent part : parts) {
                // Only to spare each call the check of its caller.
                part.getAccessor().setAccessible(true);
                Schema.Field field = schema.getField(AvroMapping.fieldFor(part));
                if (field != null && left.remove(field)) {
                    components.add(new Field(
                            part.getAccessor(),
                            field,
                            part.getAnnotatedType().isAnnotationPresent(Nullable.class),
                            Conversion.between(part.getGenericType(), field.schema())));
                } else if (field == null && part.getType().isRecord()) {
                    components.add(new Flattened(part.getAccessor(), new Shape(part.getType(), schema, left)));
                } else {
                    throw new IllegalStateException(
                            schema.getName() + " has no field of its own for " + part + " of " + type);
                }
            }
        }

        void write(Object record, SpecificRecord avro) {
            for (Component component : components) {
                component.write(record, avro);
            }
        }

        Object read(SpecificRecord avro) {
            @Nullable Object[] values = new Object[components.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = components.get(i).read(avro);
            }
            return reflect(() -> constructor.newInstance(values));
        }
    }
}
