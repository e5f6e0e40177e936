package dev.slipway.cli.command;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Checks {@code -e} for the commands that have no gateway to do so. */
final class EnvironmentName implements ITypeConverter<String> {

    @Override
    public String convert(String name) {
        if (!DeployCommand.NAME.matcher(name).matches()) {
            throw new TypeConversionException(
                    "expected up to 63 lower-case letters, digits and inner hyphens, found '" + name + "'");
        }
        return name;
    }
}
