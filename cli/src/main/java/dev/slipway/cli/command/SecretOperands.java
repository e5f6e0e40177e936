package dev.slipway.cli.command;

import static java.util.Objects.requireNonNull;

import dev.slipway.cli.document.SecretRules;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The environment of a secret, and what follows it. What is refused is never repeated, since it may be a value. */
final class SecretOperands {

    private static final String NO_VALUES =
            "a value is never an argument; 'secret set' reads it at a prompt or from standard input";

    @Option(
            names = {"-e", "--environment"},
            paramLabel = "ENV",
            description = "The environment, in place of the argument.")
    private @Nullable String environment;

    @Parameters(hidden = true)
    private List<String> arguments = new ArrayList<>();

    @Spec(Spec.Target.MIXEE)
    @Nullable
    CommandSpec spec;

    /** For a command that takes nothing else. */
    Optional<String> environmentAlone() {
        return upTo(1).stream().findFirst();
    }

    Operands withName() {
        Operands operands = both("the secret");
        if (!SecretRules.isName(operands.subject())) {
            throw misuse(operands.subject().contains("=") ? NO_VALUES : SecretRules.EXPECTED_NAME);
        }
        return operands;
    }

    Operands withFile() {
        Operands operands = both("the file, or - for standard input");
        if (operands.subject().contains("=") && !Files.exists(Path.of(operands.subject()))) {
            throw misuse(NO_VALUES);
        }
        return operands;
    }

    private Operands both(String subject) {
        List<String> operands = upTo(2);
        if (operands.size() < 2) {
            throw misuse("name the environment and " + subject);
        }
        return new Operands(operands.get(0), operands.get(1));
    }

    private List<String> upTo(int most) {
        List<String> operands = Stream.concat(Stream.ofNullable(environment), arguments.stream())
                .toList();
        if (operands.size() > most) {
            throw misuse("too many arguments; " + NO_VALUES);
        }
        if (!operands.isEmpty() && operands.get(0).contains("=")) {
            throw misuse(NO_VALUES);
        }
        return operands;
    }

    private ParameterException misuse(String message) {
        return new ParameterException(requireNonNull(spec).commandLine(), message);
    }

    /** @param subject a secret's name, or a file's */
    record Operands(String environment, String subject) {}
}
