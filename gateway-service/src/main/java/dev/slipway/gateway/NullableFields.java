package dev.slipway.gateway;

import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.util.Json;
import io.swagger.v3.oas.models.media.JsonSchema;
import io.swagger.v3.oas.models.media.Schema;
import java.lang.reflect.RecordComponent;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers hold nulls, so the OpenAPI document must allow them. Its generator does not read JSpecify's annotations. */
final class NullableFields implements ModelConverter {

    @Override
    public @Nullable Schema<?> resolve(
            AnnotatedType type, ModelConverterContext context, Iterator<ModelConverter> chain) {
        Schema<?> resolved = chain.hasNext() ? chain.next().resolve(type, context, chain) : null;
        Class<?> source = Json.mapper().constructType(type.getType()).getRawClass();
        if (resolved == null || !source.isRecord()) {
            return resolved;
        }
        String reference = resolved.get$ref();
        Schema<?> model = reference == null
                ? resolved
                : context.getDefinedModels().get(reference.substring(reference.lastIndexOf('/') + 1));
        for (RecordComponent field : source.getRecordComponents()) {
            if (model != null
                    && model.getProperties() != null
                    && field.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
                allowNull(model, field.getName());
            }
        }
        return resolved;
    }

    private static void allowNull(Schema<?> model, String name) {
        Schema<?> field = model.getProperties().get(name);
        if (field == null) {
            return;
        }
        if (field.get$ref() != null) {
            model.addProperty(
                    name, new JsonSchema().addAnyOfItem(field).addAnyOfItem(new JsonSchema().types(Set.of("null"))));
        } else if (field.getTypes() != null && !field.getTypes().contains("null")) {
            Set<String> types = new LinkedHashSet<>(field.getTypes());
            types.add("null");
            field.setTypes(types);
            if (field.getEnum() != null) {
                field.addEnumItemObject(null);
            }
        }
    }
}
