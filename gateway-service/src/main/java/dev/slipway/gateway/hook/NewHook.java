package dev.slipway.gateway.hook;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.JsonFields;
import dev.slipway.model.Fault;
import dev.slipway.schemas.access.Hook;
import dev.slipway.schemas.access.HookKind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The body that creates a hook. All but the kind narrow what Jenkins or a registry may announce. */
record NewHook(
        String kind,
        @Nullable String job,
        @Nullable String branch,
        @Nullable String file,
        @Nullable String tag) {

    private static final Pattern FILTER = Pattern.compile("\\P{Cc}{1,255}");

    static NewHook read(byte[] body, Senders senders) {
        var fields = new JsonFields(body, List.of("kind", "job", "branch", "file", "tag"));
        String kind = fields.text(
                "kind",
                Pattern.compile(String.join("|", senders.names()), Pattern.CASE_INSENSITIVE),
                "one of " + String.join(", ", senders.names()));
        Map<String, String> options = new TreeMap<>();
        fields.optionalText("job", JenkinsJob.URL, "a job's URL, such as https://ci.example/job/shop/, without a login")
                .ifPresent(url -> options.put("job", JenkinsJob.at(url).url()));
        for (String key : List.of("branch", "file", "tag")) {
            fields.optionalText(key, FILTER, "a name, or a pattern with *")
                    .ifPresent(pattern -> options.put(key, pattern));
        }
        fields.check();
        var wish =
                new NewHook(kind, options.get("job"), options.get("branch"), options.get("file"), options.get("tag"));
        List<Fault> misplaced = options.keySet().stream()
                .filter(key -> !wish.sender(senders).options().contains(key))
                .map(key -> new Fault(key, null, "'" + key + "' does not apply to a hook for " + kind))
                .toList();
        if (!misplaced.isEmpty()) {
            throw ApiException.invalid("body", misplaced);
        }
        return wish;
    }

    Hook toHook(String artifact, String secret, Senders senders) {
        Sender sender = sender(senders);
        return new Hook(
                artifact, sender.kind(), sender.signs() ? secret : null, file != null ? file : tag, job, branch);
    }

    private Sender sender(Senders senders) {
        return senders.of(HookKind.valueOf(kind.toUpperCase(Locale.ROOT))).orElseThrow();
    }
}
