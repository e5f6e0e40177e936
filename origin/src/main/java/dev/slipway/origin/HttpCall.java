package dev.slipway.origin;

import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.net.URI;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.auth.CredentialsProvider;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.auth.BasicScheme;
import org.apache.hc.client5.http.impl.auth.CredentialsProviderBuilder;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.net.URIAuthority;
import org.jspecify.annotations.Nullable;

/**
 * One request and its redirects. Each call starts from the origin's own URL, so a redirect to a signed URL that soon expires
 * is signed afresh.
 */
final class HttpCall implements Origin.Call {

    static final String GET = "GET";

    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final int MOST_REDIRECTS = 10;
    private static final String ROUTE = HttpRoute.class.getName();
    private static final Pattern HEADER_VALUE = Pattern.compile("[ -~]*");
    private static final RequestConfig PLAIN =
            RequestConfig.custom().setProtocolUpgradeEnabled(false).build();

    /** A server that refuses a larger body may close the connection, and its answer would be lost with it. */
    private static final long SENT_UNASKED = 64 << 10;

    private static final RequestConfig ASKING_FIRST =
            RequestConfig.copy(PLAIN).setExpectContinueEnabled(true).build();

    private final HttpOrigin origin;
    private final Url start;
    private final Credentials credentials;
    private final @Nullable Range range;
    private final @Nullable Version unless;
    private @Nullable HttpUriRequestBase current;
    private boolean aborted;

    HttpCall(HttpOrigin origin, Url start, Credentials credentials, @Nullable Range range, @Nullable Version unless) {
        this.origin = origin;
        this.start = start;
        this.credentials = credentials;
        this.range = range;
        this.unless = unless;
    }

    /** The client's route planner: the call has worked the route out already. */
    static HttpRoute route(HttpHost unusedTarget, HttpContext context) {
        return (HttpRoute) context.getAttribute(ROUTE);
    }

    @Override
    public Answer send() throws Fault {
        HttpReply reply = exchange(GET, null);
        try {
            return reply.answer(range != null, isConditional(reply.from()));
        } catch (IOException e) {
            throw Fault.of(e);
        }
    }

    /** Only a GET follows redirects. The body must be one that can be sent twice. */
    HttpReply exchange(String method, @Nullable HttpEntity body) throws Fault {
        try {
            Url hop = start;
            for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
                var reply = new HttpReply(authenticated(method, hop, body), hop);
                if (!method.equals(GET) || !REDIRECTS.contains(reply.response().getCode())) {
                    return reply;
                }
                hop = reply.location();
            }
            throw Fault.permanent(ErrorCode.ARTIFACT_NOT_FOUND, "more than " + MOST_REDIRECTS + " redirects");
        } catch (IOException e) {
            throw Fault.of(e);
        } catch (IllegalStateException e) {
            // This is how the client says that it was aborted or closed while it waited for a connection.
            throw Fault.passing("a cut connection");
        }
    }

    @Override
    public synchronized void abort() {
        aborted = true;
        dropResponse();
    }

    private ClassicHttpResponse authenticated(String method, Url hop, @Nullable HttpEntity body)
            throws Fault, IOException {
        if (!hop.isSameSite(start)) {
            return ask(method, hop, body, loginOf(hop));
        }
        String header = start.login() == null ? credentials.header() : loginOf(start);
        ClassicHttpResponse response = ask(method, hop, body, header);
        if (response.getCode() != HttpStatus.SC_UNAUTHORIZED) {
            return response;
        }
        String renewed = credentials.answer(new HttpReply(response, hop).header(HttpHeaders.WWW_AUTHENTICATE));
        return renewed == null ? response : ask(method, hop, body, renewed);
    }

    private static @Nullable String loginOf(Url url) {
        return url.login() == null ? null : Credentials.basicHeader(url.login());
    }

    private ClassicHttpResponse ask(String method, Url hop, @Nullable HttpEntity body, @Nullable String authorization)
            throws Fault, IOException {
        HttpClientContext context = context(hop, origin.admit(hop));
        var request = new HttpUriRequestBase(method, URI.create("/"));
        request.setEntity(body);
        if (body != null && body.getContentLength() > SENT_UNASKED) {
            context.setRequestConfig(ASKING_FIRST);
        }
        request.setScheme(hop.scheme());
        request.setAuthority(new URIAuthority(hop.httpHost()));
        request.setPath(hop.target());
        request.setHeader(HttpHeaders.ACCEPT, origin.accept());
        request.setHeader(HttpHeaders.ACCEPT_ENCODING, "identity");
        if (range != null) {
            request.setHeader(HttpHeaders.RANGE, "bytes=" + range.start() + "-" + (range.end() - 1));
        }
        if (unless != null && isConditional(hop)) {
            request.setHeader(HttpHeaders.IF_NONE_MATCH, unless.tag());
        }
        if (authorization != null) {
            if (!HEADER_VALUE.matcher(authorization).matches()) {
                throw Fault.permanent(ErrorCode.ARTIFACT_DENIED, "a token to send that is not one line of ASCII");
            }
            request.setHeader(
                    hop.isSameSite(start) && credentials instanceof Credentials.Named named
                            ? named.headerName()
                            : HttpHeaders.AUTHORIZATION,
                    authorization);
        }
        begin(request);
        return origin.client().executeOpen(hop.httpHost(), request, context);
    }

    private boolean isConditional(Url hop) {
        return unless != null && unless.path().equals(hop.path());
    }

    private static HttpClientContext context(Url hop, Optional<Url> proxy) {
        var context = HttpClientContext.create();
        context.setRequestConfig(PLAIN);
        var target = new HttpHost(hop.scheme(), hop.host(), hop.port());
        boolean secure = hop.scheme().equals("https");
        if (proxy.isEmpty()) {
            context.setAttribute(ROUTE, new HttpRoute(target, null, secure));
            return context;
        }
        var via = new HttpHost(
                proxy.get().scheme(), proxy.get().host(), proxy.get().port());
        context.setAttribute(ROUTE, new HttpRoute(target, null, via, secure));
        String login = proxy.get().login();
        if (login != null) {
            String[] parts = login.split(":", 2);
            var user = new UsernamePasswordCredentials(parts[0], parts[1].toCharArray());
            CredentialsProvider onlyForTheProxy =
                    CredentialsProviderBuilder.create().add(via, user).build();
            context.setCredentialsProvider(onlyForTheProxy);
            var basic = new BasicScheme();
            basic.initPreemptive(user);
            context.resetAuthExchange(via, basic);
        }
        return context;
    }

    private synchronized void begin(HttpUriRequestBase request) throws IOException {
        dropResponse();
        if (aborted) {
            throw new IOException("aborted");
        }
        current = request;
    }

    /** Closing a response would read the rest of its body. One that was read to its end is back in the pool by now. */
    private void dropResponse() {
        if (current != null) {
            current.cancel();
        }
    }
}
