package dev.slipway.origin;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.io.HttpClientConnectionManager;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** Makes origins that speak HTTP, under the node's rules for addresses and proxies. */
public final class HttpOrigins {

    /** Short enough to reach a host's second address before the download gives up on the request. */
    private static final Timeout CONNECT_TIMEOUT = Timeout.ofSeconds(4);

    private static final int MOST_CONNECTIONS = 256;

    private final AddressPolicy policy;

    /** For what a plan names, rather than the cluster or the node's settings. */
    private final AddressPolicy planPolicy;

    private final Proxies proxies;

    /** Loading the trust store takes a while, and many nodes never need it. */
    private final Supplier<TlsSocketStrategy> tls;

    /**
     * @param allowedHosts empty to allow all
     * @param environment where the proxy variables are
     */
    public HttpOrigins(List<String> allowedHosts, Map<String, String> environment) {
        this(
                new AddressPolicy(allowedHosts, InetAddress::getAllByName),
                new Proxies(environment),
                SingletonSupplier.of(DefaultClientTlsStrategy::createSystemDefault));
    }

    HttpOrigins(AddressPolicy policy, Proxies proxies, Supplier<TlsSocketStrategy> tls) {
        this(policy, policy, proxies, tls);
    }

    private HttpOrigins(
            AddressPolicy policy, AddressPolicy planPolicy, Proxies proxies, Supplier<TlsSocketStrategy> tls) {
        this.policy = policy;
        this.planPolicy = planPolicy;
        this.proxies = proxies;
        this.tls = tls;
    }

    /** For a node on which a plan's author cannot reach the loopback with a process, and so must not with a source. */
    public HttpOrigins withLoopbackClosedToPlans() {
        return new HttpOrigins(policy, policy.withoutLoopback(proxies), proxies, tls);
    }

    /** A URL from a plan. If it is https, a redirect to plain HTTP is refused. */
    public HttpOrigin external(Url url, Credentials credentials) {
        return ofAPlan(url, credentials, RequestPolicy.EXTERNAL);
    }

    /** The same for content that is held to a digest, and so may come over plain HTTP. */
    public HttpOrigin pinned(Url url, Credentials credentials) {
        return ofAPlan(url, credentials, RequestPolicy.PINNED);
    }

    /** A URL of an API that goes by {@code Accept}. If it is https, a redirect to plain HTTP is refused. */
    public HttpOrigin api(Url url, Credentials credentials, String accept) {
        return ofAPlan(url, credentials, new RequestPolicy(false, accept, true));
    }

    /**
     * The cluster's gateway. It needs no place on the allow-list, and no proxy if it is on this machine.
     *
     * @param pinned null for the JDK's authorities
     */
    public HttpOrigin gateway(Url url, Credentials credentials, @Nullable SSLContext pinned) {
        return new HttpOrigin(
                url,
                credentials,
                RequestPolicy.CLUSTER,
                policy,
                toGateway(url, proxies),
                () -> newClient(byPin(pinned)));
    }

    /** For a link, which takes the same way. */
    public static Optional<Url> proxyToGateway(Url url, Map<String, String> environment) throws Fault {
        return toGateway(url, new Proxies(environment)).of(url);
    }

    /**
     * A service that the node's own settings name, and that so needs no place on the allow-list.
     *
     * @param trusted null for the JDK's authorities
     */
    public HttpOrigin configured(Url url, Credentials credentials, @Nullable SSLContext trusted) {
        Supplier<TlsSocketStrategy> trust = trusted == null ? tls : () -> new DefaultClientTlsStrategy(trusted);
        return new HttpOrigin(
                url, credentials, new RequestPolicy(true, "*/*", true), policy, proxies, () -> newClient(trust));
    }

    /**
     * For a program that connects by itself: holds the host to the rules, by the addresses that it has now.
     *
     * @return the addresses to connect to, since a second look-up could find others; none behind a proxy, or for another
     *     protocol than HTTP, whose host may be a name that only the program knows
     */
    public List<InetAddress> admit(Url url) throws Fault {
        try {
            planPolicy.checkListed(url);
            if (url.scheme().startsWith("http") && proxies.of(url).isEmpty()) {
                return planPolicy.addressesOf(url);
            }
            planPolicy.checkBehindProxy(url);
            return List.of();
        } catch (UnknownHostException e) {
            throw Fault.of(e);
        }
    }

    /** For a connection of the worker's own in another protocol than HTTP, which takes no proxy. Throws unless the rules allow it. */
    public List<InetAddress> addressesOf(Url url) throws UnknownHostException {
        planPolicy.checkListed(url);
        return planPolicy.addressesOf(url);
    }

    /** Another node. It needs no place on the allow-list, and is reached directly. */
    public HttpOrigin peer(Url url, Credentials credentials, @Nullable SSLContext pinned) {
        return new HttpOrigin(
                url, credentials, RequestPolicy.CLUSTER, policy, Proxies.NONE, () -> newClient(byPin(pinned)));
    }

    private static Proxies toGateway(Url url, Proxies proxies) {
        return url.isLoopback() ? Proxies.NONE : proxies;
    }

    /** Whether the host's name matters is left to the context's trust manager. */
    private Supplier<TlsSocketStrategy> byPin(@Nullable SSLContext pinned) {
        return pinned == null
                ? tls
                : () -> new DefaultClientTlsStrategy(pinned, HostnameVerificationPolicy.BUILTIN, null);
    }

    private HttpOrigin ofAPlan(Url url, Credentials credentials, RequestPolicy requestPolicy) {
        return new HttpOrigin(url, credentials, requestPolicy, planPolicy, proxies, () -> newClient(tls, planPolicy));
    }

    private CloseableHttpClient newClient(Supplier<TlsSocketStrategy> trust) {
        return newClient(trust, policy);
    }

    /** A client that does nothing by itself: no redirect, retry, decoding, cookie or timeout on reads. */
    private static CloseableHttpClient newClient(Supplier<TlsSocketStrategy> trust, AddressPolicy resolver) {
        Http1Config boundedHeaders = Http1Config.custom()
                .setMaxHeaderCount(200)
                .setMaxLineLength(64 * 1024)
                .build();
        HttpClientConnectionManager connections = PoolingHttpClientConnectionManagerBuilder.create()
                .setDnsResolver(resolver)
                .setTlsSocketStrategy((socket, target, port, attachment, context) ->
                        trust.get().upgrade(socket, target, port, attachment, context))
                .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                        .http1Config(boundedHeaders)
                        .build())
                .setMaxConnPerRoute(MOST_CONNECTIONS)
                .setMaxConnTotal(MOST_CONNECTIONS)
                .setDefaultSocketConfig(
                        SocketConfig.custom().setSoTimeout(Timeout.DISABLED).build())
                .setDefaultConnectionConfig(ConnectionConfig.custom()
                        .setConnectTimeout(CONNECT_TIMEOUT)
                        .build())
                .build();
        return HttpClients.custom()
                .setConnectionManager(connections)
                .setRoutePlanner(HttpCall::route)
                .setUserAgent("Slipway")
                .disableRedirectHandling()
                .disableAutomaticRetries()
                .disableContentCompression()
                .disableCookieManagement()
                .disableConnectionState()
                .build();
    }
}
