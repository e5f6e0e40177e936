package dev.slipway.system.cluster;

import java.util.Locale;

/** One principal for each role, with the same name and password at Kafka and at the registry. */
enum Account {
    GATEWAY,
    ORCHESTRATOR,
    NODE,
    READER;

    String user() {
        return name().toLowerCase(Locale.ROOT);
    }

    String password() {
        return "secret-of-" + user();
    }
}
