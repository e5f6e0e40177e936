package dev.slipway.gateway.token;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * @param codeLifetime how long a code can be exchanged
 * @param lifetime how long a browser stays signed in
 * @param perSubject how many sign-ins and codes one subject may have; beyond it the oldest end
 */
@ConfigurationProperties("slipway.gateway.sign-in")
record SignInSettings(
        @DefaultValue("5m") Duration codeLifetime,
        @DefaultValue("12h") Duration lifetime,
        @DefaultValue("100") int perSubject,
        @DefaultValue Oidc oidc) {

    /**
     * The dashboard as a client of the OIDC issuer.
     *
     * @param clientSecret null for a public client
     */
    record Oidc(
            @Nullable String clientId,
            @Nullable String clientSecret,
            @DefaultValue({"openid", "profile"}) List<String> scopes) {}
}
