package dev.slipway.cli.command;

import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Apart from {@link Context}, for a command that talks to no gateway and so has no options to find one. */
final class JsonOption {

    @Option(
            names = "--json",
            scope = CommandLine.ScopeType.INHERIT,
            order = 100,
            description = "Print the result as JSON.")
    boolean json;
}
