package dev.slipway.schemas.link;

import dev.slipway.trust.Pin;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** All that a node needs to join, besides the URL: a secret to show, and the pin of whom to show it to. */
public record InviteToken(String secret, Pin pin) {

    private static final Pattern FORM = Pattern.compile("(slipway_[0-9a-f]+_[0-9a-f]{64})_([0-9a-f]{64})");

    public static Optional<InviteToken> parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        return parts.matches()
                ? Optional.of(new InviteToken(parts.group(1), new Pin(parts.group(2))))
                : Optional.empty();
    }

    public String text() {
        return secret + "_" + pin;
    }

    @Override
    public String toString() {
        return "an invite to " + pin;
    }
}
