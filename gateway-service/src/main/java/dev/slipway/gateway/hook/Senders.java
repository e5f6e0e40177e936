package dev.slipway.gateway.hook;

import dev.slipway.schemas.access.HookKind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** The kinds of hook. */
@Component
record Senders(List<Sender> all) {

    Optional<Sender> of(HookKind kind) {
        return all.stream().filter(sender -> sender.kind() == kind).findFirst();
    }

    List<String> names() {
        return all.stream().map(sender -> spell(sender.kind())).sorted().toList();
    }

    static String spell(HookKind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
