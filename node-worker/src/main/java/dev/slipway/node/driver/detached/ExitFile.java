package dev.slipway.node.driver.detached;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a program's shell leaves for the worker: a dash until it begins, then room for the exit code and behind that the
 * pid of the {@link OutputCopier}. The shell writes over what is there, so that a disk that has filled up meanwhile loses
 * no code.
 */
record ExitFile(Path path) {

    /** As wide as the longest code with its line end. */
    static final String NO_CODE = "    ";

    private static final Logger log = LoggerFactory.getLogger(ExitFile.class);
    private static final String NOT_BEGUN = "-";

    void reserve() throws IOException {
        try (var out = new FileOutputStream(path.toFile())) {
            out.write(NOT_BEGUN.getBytes(StandardCharsets.US_ASCII));
        }
    }

    /** One that cannot be read may have, and a job must not run twice. */
    boolean hasBegun() {
        return !text().strip().equals(NOT_BEGUN);
    }

    Optional<Integer> code() {
        String text = text();
        return number(text.substring(0, Math.min(text.length(), NO_CODE.length())));
    }

    Optional<Instant> codeWrittenAt() {
        long millis = path.toFile().lastModified();
        return code().filter(code -> millis > 0).map(code -> Instant.ofEpochMilli(millis));
    }

    /** Empty for a program that 0.1.0 started, which prints straight into its file. */
    Optional<Integer> copier() {
        String text = text();
        return number(text.substring(Math.min(text.length(), NO_CODE.length())));
    }

    private static Optional<Integer> number(String field) {
        return Optional.of(field.strip())
                .filter(text -> text.matches("\\d{1,9}"))
                .map(Integer::valueOf);
    }

    private String text() {
        try (var in = new FileInputStream(path.toFile())) {
            return new String(in.readNBytes(16), StandardCharsets.US_ASCII);
        } catch (IOException e) {
            log.debug("Could not read {}", path, e);
            return "";
        }
    }
}
