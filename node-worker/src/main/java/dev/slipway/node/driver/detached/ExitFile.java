package dev.slipway.node.driver.detached;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a program's shell leaves for the worker: a dash until it begins, a blank line while the program runs, and then
 * the exit code. The shell writes over what is there, so that a disk that has filled up meanwhile loses no code.
 */
record ExitFile(Path path) {

    private static final Logger log = LoggerFactory.getLogger(ExitFile.class);
    private static final String NOT_BEGUN = "-";

    void reserve() throws IOException {
        try (var out = new FileOutputStream(path.toFile())) {
            out.write(NOT_BEGUN.getBytes(StandardCharsets.US_ASCII));
        }
    }

    /** One that cannot be read may have, and a job must not run twice. */
    boolean hasBegun() {
        return !text().equals(NOT_BEGUN);
    }

    Optional<Integer> code() {
        return Optional.of(text()).filter(text -> text.matches("\\d{1,3}")).map(Integer::valueOf);
    }

    private String text() {
        try (var in = new FileInputStream(path.toFile())) {
            return new String(in.readNBytes(16), StandardCharsets.US_ASCII).strip();
        } catch (IOException e) {
            log.debug("Could not read {}", path, e);
            return "";
        }
    }
}
