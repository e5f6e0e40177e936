package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;

/** The JSON Schema of a plan, for editors. {@link PlanParser} has the last word. */
public final class PlanSchema {

    private PlanSchema() {}

    public static String text() throws IOException {
        try (InputStream in = requireNonNull(PlanSchema.class.getResourceAsStream("plan.schema.json"))) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
