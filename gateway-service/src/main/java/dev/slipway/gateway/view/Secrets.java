package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.schemas.view.SecretView;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Reads sealed secrets from the copy. */
@Component
public final class Secrets {

    private final ViewCopy copy;

    Secrets(ViewCopy copy) {
        this.copy = copy;
    }

    public Optional<SecretView> find(String environment, String name) {
        return copy.store().get(Tables.SECRETS.under(environment), name);
    }

    /** By name. */
    public Page<SecretView> page(String environment, Paging paging) {
        return copy.page(Tables.SECRETS.under(environment), paging, name -> true);
    }

    /** A receiver's URL is one too. */
    public boolean exist() {
        return copy.store().hasAny(Tables.SECRETS) || copy.store().hasAny(Tables.RECEIVERS);
    }

    public List<String> names(String environment) {
        return copy.store().all(Tables.SECRETS.under(environment), Store.Row::key);
    }
}
