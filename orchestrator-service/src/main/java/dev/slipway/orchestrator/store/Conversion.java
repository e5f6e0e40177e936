package dev.slipway.orchestrator.store;

import dev.slipway.orchestrator.environment.Deployment;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;
import org.jspecify.annotations.Nullable;

/** Between a value of the core and its Avro form. What the core gets cannot be changed, and maps are sorted both ways. */
interface Conversion {

    Object toAvro(Object value);

    Object fromAvro(Object avro);

    static Conversion between(Type type, Schema declared) {
        Schema schema = declared.isUnion() ? declared.getTypes().get(1) : declared;
        if (type instanceof ParameterizedType generic && generic.getRawType() == List.class) {
            Conversion element = between(generic.getActualTypeArguments()[0], schema.getElementType());
            return of(
                    list -> eachOf((List<?>) list, element::toAvro), list -> eachOf((List<?>) list, element::fromAvro));
        } else if (type instanceof ParameterizedType generic) {
            Conversion value = between(generic.getActualTypeArguments()[1], schema.getValueType());
            return of(map -> eachOf((Map<?, ?>) map, value::toAvro), map -> eachOf((Map<?, ?>) map, value::fromAvro));
        } else if (type == Deployment.Order.class) {
            return Requests.ORDER;
        } else if (type == Duration.class) {
            return of(duration -> ((Duration) duration).toMillis(), millis -> Duration.ofMillis((Long) millis));
        } else if (((Class<?>) type).isRecord()) {
            return new RecordMapping((Class<?>) type, schema);
        } else if (((Class<?>) type).isEnum()) {
            Class<?> generated = SpecificData.getForSchema(schema).getClass(schema);
            return of(bySymbol((Class<?>) type, generated), bySymbol(generated, (Class<?>) type));
        }
        return of(value -> value, value -> value);
    }

    static Conversion of(UnaryOperator<Object> toAvro, UnaryOperator<Object> fromAvro) {
        return new Conversion() {
            @Override
            public Object toAvro(Object value) {
                return toAvro.apply(value);
            }

            @Override
            public Object fromAvro(Object avro) {
                return fromAvro.apply(avro);
            }
        };
    }

    /** As a generated builder has it. */
    static @Nullable Object defaultOf(Schema.Field field, SpecificData model) {
        return model.deepCopy(field.schema(), model.getDefaultValue(field));
    }

    private static List<Object> eachOf(List<?> list, UnaryOperator<Object> convert) {
        return list.isEmpty() ? List.of() : list.stream().map(convert).toList();
    }

    private static Map<String, Object> eachOf(Map<?, ?> map, UnaryOperator<Object> convert) {
        if (map.isEmpty()) {
            return Map.of();
        }
        Map<String, Object> converted = new TreeMap<>();
        map.forEach((key, value) -> converted.put(key.toString(), convert.apply(value)));
        return Collections.unmodifiableMap(converted);
    }

    private static UnaryOperator<Object> bySymbol(Class<?> from, Class<?> to) {
        Map<String, Object> symbols =
                Stream.of(to.getEnumConstants()).collect(Collectors.toMap(Object::toString, symbol -> symbol));
        return symbol -> Optional.ofNullable(symbols.get(symbol.toString()))
                .orElseThrow(() -> new IllegalArgumentException(
                        "this release does not know the " + from.getSimpleName() + " " + symbol));
    }
}
