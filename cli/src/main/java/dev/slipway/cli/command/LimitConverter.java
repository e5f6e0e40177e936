package dev.slipway.cli.command;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** For {@code --limit}. */
final class LimitConverter implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
        if (!text.matches("0*[1-9]\\d{0,8}")) {
            throw new TypeConversionException("expected a limit of at least 1, found " + text);
        }
        return Integer.valueOf(text);
    }
}
