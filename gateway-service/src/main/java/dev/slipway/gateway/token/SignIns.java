package dev.slipway.gateway.token;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.access.TokenSecrets;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.view.Tokens;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.access.TokenRole;
import dev.slipway.schemas.topic.Topics;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.UUID;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/**
 * Signs a browser in without showing it a lasting token. A code and the token that it becomes are one record, and the
 * exchange replaces its hash. So even if two gateways exchange a code at once, only one of the tokens stays valid.
 */
@Component
@EnableConfigurationProperties(SignInSettings.class)
final class SignIns {

    record SignInCode(String code, Instant expiresAt) {}

    private static final int SWEPT_AT_ONCE = 20;

    private final Tokens tokens;
    private final TokenWriter writer;
    private final ViewCopy copy;
    private final Publisher publisher;
    private final SignInSettings settings;
    private final Clock clock;

    SignIns(
            Tokens tokens,
            TokenWriter writer,
            ViewCopy copy,
            Publisher publisher,
            SignInSettings settings,
            Clock clock) {
        this.tokens = tokens;
        this.writer = writer;
        this.copy = copy;
        this.publisher = publisher;
        this.settings = settings;
        this.clock = clock;
    }

    SignInCode createCode(Caller caller) {
        caller.require(Permission.READ);
        if (signInOf(caller).isPresent()) {
            throw ApiException.forbidden("A browser's sign-in cannot make further ones.");
        }
        sweep(caller.subject());

        Instant now = clock.instant();
        Instant end = earlier(
                now.plus(settings.lifetime()),
                Optional.ofNullable(caller.expiresAt()).orElse(Instant.MAX));
        Instant codeEnd = earlier(now.plus(settings.codeLifetime()), end);
        String id = UUID.randomUUID().toString().replace("-", "");
        String code = TokenSecrets.create(id);
        publish(writer.derivedFrom(caller, id)
                .setHash(TokenSecrets.hash(code))
                .setSubject(caller.subject())
                .setRole(TokenRole.valueOf(caller.role().name()))
                .setCreatedAt(now)
                .setExpiresAt(end)
                .setCodeExpiresAt(codeEnd)
                .build());
        return new SignInCode(code, codeEnd);
    }

    synchronized TokenJson exchange(Caller caller) {
        Token code = signInOf(caller)
                .filter(token -> token.getCodeExpiresAt() != null)
                .orElseThrow(() ->
                        new ApiException(HttpStatus.UNAUTHORIZED, "Expected a sign-in code that has not been used."));
        String secret = TokenSecrets.create(code.getId());
        Token token = Token.newBuilder(code)
                .setHash(TokenSecrets.hash(secret))
                .setCodeExpiresAt(null)
                .build();
        publish(token);
        copy.catchUp();
        return TokenJson.of(token, secret);
    }

    void end(Caller caller) {
        delete(signInOf(caller).orElseThrow(() -> ApiException.notFound("This token is not a browser's sign-in.")));
    }

    private Optional<Token> signInOf(Caller caller) {
        return Optional.ofNullable(caller.tokenId())
                .flatMap(tokens::find)
                .filter(token -> token.getExpiresAt() != null);
    }

    /** Each new sign-in clears away ended ones and makes room for itself, which keeps the topic bounded. */
    private void sweep(String subject) {
        var signIns = tokens.signIns();
        signIns.stream()
                .filter(token -> !tokens.isValid(token))
                .limit(SWEPT_AT_ONCE)
                .forEach(this::delete);
        signIns.stream()
                .filter(token -> token.getSubject().equals(subject) && tokens.isValid(token))
                .sorted(Comparator.comparing(Token::getCreatedAt).reversed())
                .skip(Math.max(0, settings.perSubject() - 1))
                .forEach(this::delete);
    }

    private void publish(Token token) {
        publisher.publish(Topics.TOKENS, token.getId(), token, token.getId());
    }

    private void delete(Token token) {
        publisher.delete(Topics.TOKENS, token.getId());
    }

    private static Instant earlier(Instant one, Instant other) {
        return one.isBefore(other) ? one : other;
    }
}
