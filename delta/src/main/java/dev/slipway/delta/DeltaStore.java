package dev.slipway.delta;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Makes each delta once, one at a time, and keeps it. For each pair of files there is a note, which names the delta or says why there is
 * none. Thread-safe.
 */
public final class DeltaStore {
    private static final Duration LONGEST_MAKING = Duration.ofMinutes(30);
    private static final Pattern NOTE = Pattern.compile("(\\d{1,18}) ([0-9a-f]{64}) (\\d{1,18}) (true|false)");
    private static final String NONE = "none: ";

    /** A file, and the digest by which it is known. */
    public record Known(String sha256, Path file) {}

    private final BoundedFolder folder;
    private final Allowance.Disk disk;
    private final boolean exactOnly;
    private final Lock making = new ReentrantLock(true);

    /** @param exactOnly for a maker whose word nobody takes */
    public DeltaStore(BoundedFolder folder, Allowance.Disk disk, boolean exactOnly) {
        this.folder = folder;
        this.disk = disk;
        this.exactOnly = exactOnly;
    }

    public Optional<Offer> find(String base, String target) {
        return folder.read(noteOf(base, target))
                .map(NOTE::matcher)
                .filter(Matcher::matches)
                .map(note -> new Offer(
                        base,
                        target,
                        Long.parseLong(note.group(1)),
                        note.group(2),
                        Long.parseLong(note.group(3)),
                        Boolean.parseBoolean(note.group(4))))
                .filter(offer -> file(offer.sha256()).isPresent());
    }

    public Optional<Path> file(String sha256) {
        return folder.find(sha256 + ".delta");
    }

    /** Throws a {@link DeltaException} if these two give none. */
    public Offer make(Known base, Known target) throws IOException, InterruptedException {
        String note = noteOf(base.sha256, target.sha256);
        making.lockInterruptibly();
        try {
            Optional<Offer> made = find(base.sha256, target.sha256);
            Optional<String> refusal = folder.read(note).filter(text -> text.startsWith(NONE));
            if (refusal.isPresent()) {
                throw new DeltaException(refusal.get().substring(NONE.length()));
            }
            return made.isPresent() ? made.get() : makeAnew(base, target);
        } finally {
            making.unlock();
        }
    }

    /** Takes over a draft that is known to turn the one into the other. */
    public Offer keep(Path draft, String base, String target, long wholeBytes) throws IOException {
        String sha256;
        try (InputStream in = Files.newInputStream(draft)) {
            sha256 = DigestUtils.sha256Hex(in);
        }
        var offer = new Offer(
                base,
                target,
                wholeBytes,
                sha256,
                Files.size(draft),
                DeltaReader.outcomeOf(draft).exact());
        folder.keep(draft, sha256 + ".delta");
        folder.write(noteOf(base, target), wholeBytes + " " + sha256 + " " + offer.bytes() + " " + offer.exact());
        return offer;
    }

    private Offer makeAnew(Known base, Known target) throws IOException {
        long wholeBytes = Files.size(target.file);
        Path draft = folder.draft();
        try {
            DeltaMaker.make(
                    base.file,
                    target.file,
                    exactOnly,
                    draft,
                    new Allowance(folder.path(), disk, LONGEST_MAKING, Files.size(base.file) + wholeBytes));
            return keep(draft, base.sha256, target.sha256, wholeBytes);
        } catch (DeltaException e) {
            if (e.isLasting()) {
                folder.write(noteOf(base.sha256, target.sha256), NONE + e.getMessage());
            }
            throw e;
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static String noteOf(String base, String target) {
        return base + "-" + target + ".note";
    }
}
