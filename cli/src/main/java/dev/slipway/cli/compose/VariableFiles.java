package dev.slipway.cli.compose;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.document.EnvFile;
import dev.slipway.cli.terminal.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Reads {@code .env}, and what {@code env_file} names. */
final class VariableFiles {

    private static final int MAX_BYTES = 1 << 20;

    private VariableFiles() {}

    /** @param raw whether values are taken as they stand, quotes and all */
    static Map<String, Text> read(Path file, boolean raw, Interpolation outer) {
        EnvFile parsed = EnvFile.forCompose(bytesOf(file, MAX_BYTES), raw);
        if (!parsed.faults().isEmpty()) {
            EnvFile.Remark first = parsed.faults().get(0);
            throw Remarks.fault(new Tree.Place(file, first.line(), ""), first.message());
        }
        Map<String, Text> values = new LinkedHashMap<>();
        Interpolation interpolation = outer.fallingBackOn(values);
        for (EnvFile.Variable variable : parsed.variables()) {
            var place = new Tree.Place(file, variable.line(), "");
            Optional.ofNullable(variable.template())
                    .map(template -> Text.isSecretName(variable.name()) || Text.looksSecret(template)
                            ? interpolation.fillSecret(variable.name(), template, place)
                            : interpolation.fill(template, place))
                    .map(value -> Text.fromOutside(variable.name(), value))
                    .or(() -> outer.valueOf(variable.name()))
                    .ifPresent(value -> values.put(variable.name(), value));
        }
        return values;
    }

    static byte[] bytesOf(Path file, int most) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(most + 1);
            if (bytes.length > most) {
                throw new CommandFailedException(file + " is over " + Units.bytes(most));
            }
            return bytes;
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(file, e);
        }
    }
}
