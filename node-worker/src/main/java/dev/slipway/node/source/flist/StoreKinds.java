package dev.slipway.node.source.flist;

import dev.slipway.origin.Credentials;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.HttpService;
import dev.slipway.origin.Url;
import dev.slipway.schemas.status.ErrorCode;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Opens the store that a route names.
 *
 * @param credentials for an HTTP store's URL
 */
record StoreKinds(
        FlistSettings settings,
        HttpOrigins http,
        Function<Url, Credentials> credentials,
        Duration silence,
        Clock clock) {

    private static final Pattern WITH_A_PORT = Pattern.compile("//[^/?#]*:\\d+([/?#].*)?");

    /** A store that cannot be used fails when it is asked, since another may have all blocks. */
    Store open(String route) {
        String kind = route.split(":", 2)[0].toLowerCase(Locale.ROOT);
        String rest = route.substring(Math.min(route.length(), kind.length() + 1));
        Optional<Store> store = switch (kind) {
            case "http", "https" ->
                Url.parse(route)
                        .map(url -> new HttpStore(new HttpService(http.pinned(url, credentials.apply(url)), silence)));
            case "s3", "s3s", "s3+tls" ->
                Url.parse((kind.equals("s3") ? "http:" : "https:") + rest)
                        .map(url -> new S3Store(url, http, silence, clock));
            case "zdb", "redis", "ardb" ->
                Url.parse("http:" + rest)
                        .filter(url -> !rest.startsWith("///"))
                        .map(url -> new Url(
                                kind,
                                url.login(),
                                url.host(),
                                WITH_A_PORT.matcher(rest).matches() ? url.port() : RespStore.USUAL_PORT,
                                url.target()))
                        .map(url -> new RespStore(url, http, silence));
            case "dir" -> Optional.of(folder(rest.replaceFirst("^//", "")));
            default -> Optional.empty();
        };
        return store.orElseGet(() -> refusing(
                ErrorCode.BAD_ARTIFACT,
                "a store of the kind " + Flist.quoted(kind) + ", which is unknown or lacks a host"));
    }

    private Store folder(String written) {
        return Optional.of(written)
                .filter(path -> path.matches("/\\P{Cc}*"))
                .map(path -> Path.of(path).normalize())
                .filter(folder -> settings.allowedDirs().stream().anyMatch(folder::startsWith))
                .<Store>map(FolderStore::new)
                .orElseGet(() -> refusing(
                        ErrorCode.ARTIFACT_DENIED,
                        "the folder " + Flist.quoted(written)
                                + " as its store, which is not in slipway.node.flist.allowed-dirs"));
    }

    private static Store refusing(ErrorCode code, String found) {
        return (block, received) -> {
            throw Fault.permanent(code, found);
        };
    }
}
