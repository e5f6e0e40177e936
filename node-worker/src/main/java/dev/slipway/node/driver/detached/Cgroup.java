package dev.slipway.node.driver.detached;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One control group, which need not exist. */
record Cgroup(Path folder) {

    private static final Pattern OOM_KILLS = Pattern.compile("^oom_kill [1-9]", Pattern.MULTILINE);

    boolean isUnified() {
        return Files.exists(folder.resolve("cgroup.controllers"));
    }

    /** The file through which a process moves itself in. For one thread, {@code tasks} spares a pause in the kernel. */
    Path door() {
        return folder.resolve(isUnified() ? "cgroup.procs" : "tasks");
    }

    Set<Long> ownMembers() throws IOException {
        return read("cgroup.procs").lines().map(Long::valueOf).collect(Collectors.toSet());
    }

    /** With those of the groups that the program has made inside. */
    Set<Long> members() throws IOException {
        Set<Long> members = new HashSet<>(ownMembers());
        for (Cgroup child : children()) {
            members.addAll(child.members());
        }
        return members;
    }

    /** It only explains an exit code, so a group that cannot be read has not. */
    boolean ranOutOfMemory() {
        try {
            return OOM_KILLS
                    .matcher(read("memory.events") + read("memory.oom_control"))
                    .find();
        } catch (IOException unreadable) {
            return false;
        }
    }

    void set(String file, Object value) throws IOException {
        try (var out = new FileOutputStream(folder.resolve(file).toFile())) {
            out.write(value.toString().getBytes(StandardCharsets.US_ASCII));
        }
    }

    void setIfPresent(String file, Object value) throws IOException {
        if (Files.exists(folder.resolve(file))) {
            set(file, value);
        }
    }

    /** False while the kernel still counts a process that is ending. */
    boolean remove() {
        children().forEach(Cgroup::remove);
        return folder.toFile().delete() || !Files.exists(folder);
    }

    private List<Cgroup> children() {
        File[] folders = folder.toFile().listFiles(File::isDirectory);
        return folders == null
                ? List.of()
                : Arrays.stream(folders)
                        .map(child -> new Cgroup(child.toPath()))
                        .toList();
    }

    private String read(String file) throws IOException {
        if (!Files.exists(folder.resolve(file))) {
            return "";
        }
        try (var in = new FileInputStream(folder.resolve(file).toFile())) {
            return new String(in.readAllBytes(), StandardCharsets.US_ASCII);
        }
    }
}
