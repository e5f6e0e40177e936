package dev.slipway.node.source.git;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.Credentials;
import dev.slipway.origin.Url;
import dev.slipway.schemas.status.ErrorCode;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A repository's address, taken apart so that its password is on no command line and in no file or message. */
record Remote(String address, Url site, @Nullable String authorization) {

    private static final Pattern OTHER_THAN_HTTP = Pattern.compile(
            "(?![\\w+.-]+::)(?:(?<scheme>ssh|git)://|(?![\\w+.-]+://))(?:\\w[\\w.+-]*@)?(?:\\[(?<ipv6>[0-9A-Fa-f:.]+)]|(?<host>[A-Za-z0-9][\\w.-]*))(?::(?<port>\\d{1,5})?|/).*");

    /** @param secret {@code user:password} or a bearer token; a login in the URL comes first */
    static Remote of(String location, @Nullable String secret) throws StepFailure {
        Optional<Url> http = Url.parse(location);
        if (http.isPresent()) {
            String login = http.get().login();
            String credential = login != null ? login : secret;
            String header = credential == null
                    ? null
                    : Credentials.ofSecret(credential, true).header();
            if (header != null && !header.matches("[ -~]*")) {
                throw new StepFailure(
                        ErrorCode.ARTIFACT_DENIED,
                        "expected a token to send that is one line of ASCII and found other text");
            }
            return new Remote(http.get().toString(), http.get(), header);
        }
        Matcher other = OTHER_THAN_HTTP.matcher(location);
        if (!other.matches()) {
            throw new StepFailure(
                    ErrorCode.ARTIFACT_NOT_FOUND,
                    "expected a repository over http, https, ssh or git and found another address");
        }
        String scheme = Objects.requireNonNullElse(other.group("scheme"), "ssh");
        int usual = scheme.equals("git") ? 9418 : 22;
        // Without a scheme, what follows the colon is the path.
        int port = other.group("scheme") == null || other.group("port") == null
                ? usual
                : Integer.parseInt(other.group("port"));
        String host = Objects.requireNonNullElse(other.group("ipv6"), other.group("host"))
                .toLowerCase(Locale.ROOT);
        return new Remote(location, new Url(scheme, null, host, port, "/"), null);
    }

    /**
     * The repository that a {@code .gitmodules} of this one names. One on the same host that is named for ssh is asked as this
     * one is, since those who push write it so, and a node seldom has a key.
     */
    Remote submodule(String url) throws StepFailure {
        Remote named = of(url.startsWith("./") || url.startsWith("../") ? relative(url) : url, null);
        if (named.site.scheme().equals("ssh")
                && site.scheme().startsWith("http")
                && named.site.host().equals(site.host())) {
            String path = named.address.replaceFirst("^(ssh://[^/]*|[^:]*:)/?", "/");
            named = of(new Url(site.scheme(), null, site.host(), site.port(), path).toString(), null);
        }
        return named.authorization != null
                ? named
                : new Remote(named.address, named.site, authorizationFor(named.site));
    }

    /** Null unless it is this repository's own scheme, host and port. */
    @Nullable
    String authorizationFor(Url url) {
        return url.isSameSite(site) ? authorization : null;
    }

    /** Git's options that keep it from looking the host up again. A git before 2.37 ignores them. */
    List<String> optionsToReachAt(List<InetAddress> addresses) {
        if (addresses.isEmpty() || site.host().contains(":")) {
            return List.of();
        }
        String list = addresses.stream()
                .map(InetAddress::getHostAddress)
                .map(address -> address.contains(":") ? "[" + address + "]" : address)
                .collect(Collectors.joining(","));
        return List.of("-c", "http.curloptResolve=" + site.host() + ":" + site.port() + ":" + list);
    }

    /** Settings that win over any file of git's. */
    Map<String, String> variables() {
        Map<String, String> settings = new LinkedHashMap<>();
        // A redirect would take the password along, to a host that nobody has checked.
        settings.put("http.followRedirects", "false");
        settings.put("credential.helper", "");
        settings.put("core.hooksPath", "/dev/null");
        settings.put("core.autocrlf", "false");
        settings.put("maintenance.auto", "false");
        // One growing file is quick to measure.
        settings.put("fetch.unpackLimit", "1");
        if (authorization != null) {
            settings.put("http.extraHeader", "Authorization: " + authorization);
        }
        Map<String, String> variables = new HashMap<>(Map.of(
                "GIT_ALLOW_PROTOCOL",
                "http:https:ssh:git",
                "GIT_TERMINAL_PROMPT",
                "0",
                "GIT_LFS_SKIP_SMUDGE",
                "1",
                "GIT_CONFIG_COUNT",
                Integer.toString(settings.size())));
        int index = 0;
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            variables.put("GIT_CONFIG_KEY_" + index, setting.getKey());
            variables.put("GIT_CONFIG_VALUE_" + index++, setting.getValue());
        }
        return variables;
    }

    @Override
    public String toString() {
        return address;
    }

    /** As git reads it: from the repository, as if that were a folder. */
    private String relative(String url) {
        String root = address.replaceFirst("^(\\w+://[^/]*/|[^:]*:).*", "$1");
        return root + Path.of(address.substring(root.length())).resolve(url).normalize();
    }
}
