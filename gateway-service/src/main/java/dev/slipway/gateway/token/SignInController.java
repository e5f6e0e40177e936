package dev.slipway.gateway.token;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Tokens")
@RestController
@RequestMapping(path = "/v1", produces = APPLICATION_JSON_VALUE)
final class SignInController {

    private final SignIns signIns;

    SignInController(SignIns signIns) {
        this.signIns = signIns;
    }

    @Operation(summary = "Make a code that signs one browser in as the caller")
    @ResponseStatus(HttpStatus.CREATED)
    @PostMapping("/sign-in/codes")
    SignIns.SignInCode createSignInCode(@AuthenticationPrincipal Caller caller) {
        return signIns.createCode(caller);
    }

    @Operation(summary = "Exchange a code, sent as the bearer token, for a token that expires. It works once")
    @ResponseStatus(HttpStatus.CREATED)
    @PostMapping("/sign-in")
    TokenJson signIn(@AuthenticationPrincipal Caller caller) {
        return signIns.exchange(caller);
    }

    @Operation(summary = "End the caller's sign-in, on every gateway")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/sign-in")
    void signOut(@AuthenticationPrincipal Caller caller) {
        signIns.end(caller);
    }
}
