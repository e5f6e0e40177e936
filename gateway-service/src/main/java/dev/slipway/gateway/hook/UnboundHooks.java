package dev.slipway.gateway.hook;

import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.token.TokenWriter;
import dev.slipway.gateway.view.Tokens;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.access.Token;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/**
 * Migrates the hooks that 0.1.0 stored without the credential that made them, once the copy has caught up. The admin's
 * are bound to the present admin token. The others came from a JWT, whose rights nothing vouches for any more.
 */
@Component
final class UnboundHooks implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(UnboundHooks.class);

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("gateway-hooks-"));
    private final Tokens tokens;
    private final TokenWriter writer;
    private final ViewCopy copy;

    UnboundHooks(Tokens tokens, TokenWriter writer, ViewCopy copy) {
        this.tokens = tokens;
        this.writer = writer;
        this.copy = copy;
        var unused = thread.scheduleWithFixedDelay(this::migrate, 1, 1, TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private void migrate() {
        try {
            if (copy.hasCaughtUp() && copy.catchUp() == Freshness.CURRENT) {
                tokens.unboundHooks().forEach(this::migrate);
                thread.shutdown();
            }
        } catch (RuntimeException e) {
            log.warn("Could not migrate the hooks yet: {}", e.toString());
        }
    }

    private void migrate(Token hook) {
        if (tokens.isValid(hook)) {
            writer.bindToAdminToken(hook);
        } else {
            log.warn(
                    "The hook {} for {} has ended with the credential of {}. Revoke it, and create another with a stored token",
                    hook.getId(),
                    Hooks.of(hook).getArtifact(),
                    hook.getCreatedBy());
        }
    }
}
