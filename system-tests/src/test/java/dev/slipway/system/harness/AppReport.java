package dev.slipway.system.harness;

import java.io.StringReader;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** What a running {@link SampleApp} says of itself. */
public record AppReport(long pid, String release, Map<String, String> env) {

    private static final String ENV = "env.";

    public static AppReport from(String address) {
        return Unchecked.get(() -> {
            var report = new Properties();
            report.load(new StringReader(Api.at(address).get("/").expect(200).text()));
            return new AppReport(
                    Long.parseLong(report.getProperty("pid")),
                    report.getProperty("release"),
                    report.stringPropertyNames().stream()
                            .filter(name -> name.startsWith(ENV))
                            .collect(Collectors.toMap(name -> name.substring(ENV.length()), report::getProperty)));
        });
    }
}
