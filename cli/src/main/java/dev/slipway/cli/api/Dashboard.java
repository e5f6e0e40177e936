package dev.slipway.cli.api;

/** Links into the dashboard that a gateway serves. */
public record Dashboard(Gateway gateway) {

    public String linkTo(Deployment deployment) {
        return gateway.url() + "/deployments/" + deployment.id();
    }

    /**
     * A new {@code url} that signs one browser in until {@code expiresAt}. Its code is in the fragment, which a browser
     * does not send, so it reaches no proxy's log.
     */
    public Json signInLink() {
        Json answer = gateway.post(Route.of("sign-in", "codes"));
        return Json.object()
                .with("url", gateway.url() + "/#code=" + answer.text("code"))
                .with("expiresAt", answer.text("expiresAt"));
    }
}
