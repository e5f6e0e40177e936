package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.schemas.access.Token;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How records on {@code slipway.tokens} add up to a token. One under the token's ID replaces what is known. One under
 * {@code ID/SUFFIX} creates the token if it is the first, and otherwise can only narrow it. So gateways that write at
 * once lose nothing of each other's, and since compaction keeps every key, a copy that is rebuilt comes out the same.
 */
public final class TokenRecords {

    private TokenRecords() {}

    /** The key of a record that must not replace another. */
    public static String keyOfAddition(Token token, String suffix) {
        return token.getId() + "/" + suffix;
    }

    static void apply(String key, @Nullable Token token, Batch batch) {
        if (token != null && token.getNodeKey() != null) {
            NodeKeyRecords.apply(token, token.getNodeKey(), batch);
        } else if (token == null || key.equals(token.getId())) {
            batch.put(Tables.TOKENS, key, token);
        } else {
            Token sum = batch.get(Tables.TOKENS, token.getId())
                    .map(known -> narrow(known, token))
                    .orElse(token);
            batch.put(Tables.TOKENS, token.getId(), sum);
        }
    }

    private static Token narrow(Token known, Token addition) {
        if (!known.getHash().equals(addition.getHash())) {
            return known;
        }
        return Token.newBuilder(known)
                .setAdminProof(known.getAdminProof() != null ? known.getAdminProof() : addition.getAdminProof())
                .setRevokedFor(Stream.concat(known.getRevokedFor().stream(), addition.getRevokedFor().stream())
                        .distinct()
                        .sorted()
                        .toList())
                .build();
    }
}
