package dev.slipway.system.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What an environment has on a worker, by the system's account rather than Slipway's. */
public record Traces(Worker worker, Environment environment) {

    /** The programs of this name that run for it. */
    public List<Long> processes(String program) {
        return processes().stream()
                .filter(process -> process.info().command().orElse("").contains(program))
                .map(ProcessHandle::pid)
                .toList();
    }

    /** Its processes, and its files outside the cache. */
    public List<Object> all() {
        return Unchecked.get(() -> {
            try (Stream<Path> files = Files.walk(worker.data(), 2)) {
                return Stream.<Object>concat(files.filter(this::isOwn), processes().stream())
                        .toList();
            }
        });
    }

    private boolean isOwn(Path file) {
        String name = file.getFileName().toString();
        return name.equals(environment.name()) || name.startsWith(environment.name() + ".");
    }

    private List<ProcessHandle> processes() {
        return ProcessHandle.allProcesses().filter(this::worksForIt).toList();
    }

    private boolean worksForIt(ProcessHandle process) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd"))
                    .toString()
                    .startsWith(worker.data().toRealPath() + "/instances/" + environment.name() + ".");
        } catch (IOException gone) {
            return false;
        }
    }
}
