package dev.slipway.gateway.access;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Problems;
import dev.slipway.gateway.http.Upgrades;
import dev.slipway.gateway.settings.JoinSettings;
import dev.slipway.telemetry.Meters;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.AuthenticationEntryPoint;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;
import org.springframework.util.StringUtils;

/** Everything under {@code /v1} needs a bearer token, as do the metrics. What its {@link Caller} may do is up to each route. */
@Configuration(proxyBeanMethods = false)
class SecurityConfiguration {

    private static final String SCHEME = "Bearer ";

    @Bean
    SecurityFilterChain api(HttpSecurity http, Credentials credentials, Problems problems, JoinSettings join) {
        int exposedPort = join.exposed().map(InetSocketAddress::getPort).orElse(-1);
        AuthenticationEntryPoint refuse = (request, response, failure) -> problems.write(
                failure.getCause() instanceof ApiException refusal
                        ? refusal
                        : new ApiException(HttpStatus.UNAUTHORIZED, "Expected the header Authorization: Bearer TOKEN."),
                response);
        return http.csrf(AbstractHttpConfigurer::disable)

                // A browser would then insist on https for every port of the host, and workloads have some of those.
                .headers(headers -> headers.httpStrictTransportSecurity(hsts ->
                        hsts.requestMatcher(request -> request.isSecure() && request.getLocalPort() != exposedPort)))
                .logout(AbstractHttpConfigurer::disable)
                .requestCache(AbstractHttpConfigurer::disable)
                .sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
                .authorizeHttpRequests(
                        routes -> routes.dispatcherTypeMatchers(DispatcherType.ASYNC, DispatcherType.ERROR)
                                .permitAll()
                                .requestMatchers("/v1/**", Meters.PATH)
                                .authenticated()
                                .anyRequest()
                                .permitAll())
                .exceptionHandling(failures -> failures.authenticationEntryPoint(refuse))
                .oauth2ResourceServer(server -> server.bearerTokenResolver(SecurityConfiguration::bearerToken)
                        .authenticationManagerResolver(request -> bearer -> authenticate(credentials, bearer, request))
                        .authenticationEntryPoint(refuse))
                .build();
    }

    /** Takes any characters, since an operator chooses the admin token. */
    private static @Nullable String bearerToken(HttpServletRequest request) {
        String header = requireNonNullElse(request.getHeader(HttpHeaders.AUTHORIZATION), "")
                .strip();
        // What a hook's sender puts there is the hook's to check.
        return StringUtils.startsWithIgnoreCase(header, SCHEME)
                        && !request.getServletPath().startsWith("/hooks/")
                ? header.substring(SCHEME.length()).strip()
                : Upgrades.tokenOfABrowser(request).orElse(null);
    }

    private static Authentication authenticate(
            Credentials credentials, Authentication bearer, HttpServletRequest request) {
        try {
            Caller caller = credentials.identify(String.valueOf(bearer.getCredentials()), request);
            return new PreAuthenticatedAuthenticationToken(caller, null, List.of());
        } catch (ApiException refusal) {
            throw new BadCredentialsException("The token was refused", refusal);
        }
    }
}
