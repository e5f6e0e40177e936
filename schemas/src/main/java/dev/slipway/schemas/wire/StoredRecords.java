package dev.slipway.schemas.wire;

import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;

/** The types that a service keeps in stores with changelogs. A service that has any has this as a bean. */
public record StoredRecords(List<Class<? extends SpecificRecord>> types) {

    public static final StoredRecords NONE = new StoredRecords(List.of());

    /** One changelog holds many types, so each is registered as if it had a topic of its own. */
    public static String topicOf(Schema type) {
        return "slipway.store." + type.getName();
    }
}
