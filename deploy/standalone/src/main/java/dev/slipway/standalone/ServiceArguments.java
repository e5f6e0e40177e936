package dev.slipway.standalone;

import dev.slipway.standalone.systemd.Service;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/**
 * The arguments of {@code up} or {@code node} as a service needs them: checked, and free of the current folder.
 *
 * @param join those of a run that joins a gateway and ends, so that no unit holds an invite. Empty for none
 * @param start those of every start
 */
record ServiceArguments(Service service, Path data, List<String> join, List<String> start) {

    private static final String KEEP_WORKLOADS = "--" + UpCommand.STOP_WORKLOADS + "=";

    static ServiceArguments parse(List<String> words) {
        Service service = Service.named(words.get(0));
        ParseResult parsed = Servers.commandLine(service.command())
                .parseArgs(words.toArray(String[]::new))
                .subcommand();
        Settings extra = ExtraSettings.of(parsed.commandSpec().commandLine());
        if (!parsed.matchedPositionals().isEmpty()) {
            throw new CannotRunException(
                    "A service takes no plan, which every start would deploy. Run `slipway deploy` once it is up.");
        }
        Path data = absolute(parsed.matchedOptionValue("--data", service.defaultData()));
        List<String> bare = List.of(service.command(), "--data=" + data);
        List<String> all = new ArrayList<>(bare);
        for (OptionSpec option : parsed.matchedOptionsSet()) {
            if (!option.longestName().equals("--data")) {
                option.originalStringValues()
                        .forEach(value -> all.add(option.longestName() + "="
                                + (isPath(option, value) ? absolute(Path.of(value)) : value)));
            }
        }
        extra.asMap().entrySet().stream()
                .map(setting -> "--" + setting.getKey() + "=" + setting.getValue())
                .sorted()
                .forEach(all::add);
        if (parsed.hasMatchedOption("--join-only")) {
            throw new CannotRunException("A service keeps running, so it cannot have --join-only.");
        }
        if (parsed.hasMatchedOption("--invite") || LinkedNode.isUrl(parsed.matchedOptionValue("--join", ""))) {
            all.add("--join-only");
            return new ServiceArguments(service, data, all, bare);
        }
        if (service == Service.UP && all.stream().noneMatch(word -> word.startsWith(KEEP_WORKLOADS))) {
            all.add(KEEP_WORKLOADS + false);
        }
        return new ServiceArguments(service, data, List.of(), all);
    }

    private static boolean isPath(OptionSpec option, String value) {
        return option.type() == Path.class || (option.longestName().equals("--join") && !LinkedNode.isUrl(value));
    }

    private static Path absolute(Path path) {
        return path.toAbsolutePath().normalize();
    }
}
