package dev.slipway.embedded;

import java.util.Set;

/**
 * Who may use the broker and the registry.
 *
 * @param owner may do everything
 * @param reader may read the registry and the public topics, in any consumer group that is not reserved
 * @param reservedPrefix starts the names of the owner's consumer groups
 */
public record Accounts(Login owner, Login reader, Set<String> publicTopics, String reservedPrefix) {}
