package dev.slipway.gateway.token;

import java.time.Duration;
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
        @DefaultValue("100") int perSubject) {}
