package dev.slipway.node.machine;

import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Names from a plan as names of files. */
public final class Names {

    private Names() {}

    /** A file directly in the folder, whatever the name tries. */
    public static Path child(Path folder, String name) throws NoSuchFileException {
        if (name.isEmpty() || name.equals(".") || name.equals("..") || name.contains("/") || name.contains("\0")) {
            throw new NoSuchFileException(name, null, "not the name of a file");
        }
        return folder.resolve(name);
    }
}
