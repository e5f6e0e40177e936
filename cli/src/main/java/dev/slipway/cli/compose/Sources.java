package dev.slipway.cli.compose;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The top-level {@code secrets} and {@code configs}, and the files that services mount. */
record Sources(Setting top, Interpolation variables, Secrets secrets) {

    static final int LARGEST_FILE = 256 << 10;

    /** @param section {@code secrets} or {@code configs} */
    Text contentOf(String section, Setting use) {
        String name = nameOf(use);
        Setting source = Optional.ofNullable(top.entries(section).get(name))
                .orElseThrow(() -> use.fault("the top-level '" + section + "' has no '" + name + "'"));
        source.get("name");
        source.get("external").ifPresent(Setting::settle);
        Optional<Text> content = source.get("content")
                .map(Setting::value)
                .or(() -> source.text("environment").flatMap(variables::valueOf))
                .or(() -> source.get("file")
                        .map(file -> file.resolve(file.text()))
                        .flatMap(Sources::textOf)
                        .map(Text::of));
        if (content.isEmpty()) {
            source.remark("its text is not to be had here, so the plan names a secret for you to set");
            return secrets.expect(name);
        }
        return section.equals("secrets") || Text.looksSecret(content.get().masked())
                ? Text.secret(name, content.get().plain())
                : content.get();
    }

    static String nameOf(Setting use) {
        return use.isText() ? use.text() : use.text("source").orElseThrow(() -> use.fault("expected 'source'"));
    }

    /** Empty for what is missing, large, or no text. */
    static Optional<String> textOf(Path file) {
        try {
            return Files.isRegularFile(file) && Files.size(file) <= LARGEST_FILE
                    ? Optional.of(Files.readString(file)).filter(text -> text.indexOf('\0') < 0)
                    : Optional.empty();
        } catch (IOException noText) {
            return Optional.empty();
        }
    }
}
