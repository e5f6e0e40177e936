package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.schemas.access.NodeKey;
import dev.slipway.schemas.access.Token;
import java.util.Optional;
import java.util.UUID;

/**
 * How records on {@code slipway.tokens} add up to the nodes' keys. Each has a key of its own, so compaction leaves them
 * all in their order. Of nodes that race for a name or for an invite's last use, every gateway lets the same one in.
 */
public final class NodeKeyRecords {

    private NodeKeyRecords() {}

    public static String newKey(Token key) {
        return "node/" + key.getSubject() + "/" + UUID.randomUUID();
    }

    static void apply(Token record, NodeKey key, Batch batch) {
        Optional<Token> known = batch.get(Tables.NODE_KEYS, record.getId());
        if (record.getRevokedAt() != null) {
            known.ifPresent(revoked -> batch.put(Tables.NODE_KEYS, record.getId(), record));
            return;
        }
        int uses = batch.get(Tables.INVITE_USES, key.getInviteId())
                .map(Integer::parseInt)
                .orElse(0);
        boolean taken = batch.get(Tables.NODE_PINS, record.getSubject())
                .flatMap(pin -> batch.get(Tables.NODE_KEYS, pin))
                .filter(holder -> holder.getRevokedAt() == null)
                .isPresent();
        if (known.isEmpty() && !taken && uses < key.getInvite().getUses()) {
            batch.put(Tables.NODE_KEYS, record.getId(), record);
            batch.put(Tables.NODE_PINS, record.getSubject(), record.getId());
            batch.put(Tables.INVITE_USES, key.getInviteId(), Integer.toString(uses + 1));
        }
    }
}
