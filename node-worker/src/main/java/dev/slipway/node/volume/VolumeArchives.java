package dev.slipway.node.volume;

import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Steps;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.Command;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies volumes into and out of archives with GNU tar, which keeps owners, links and holes, and can compare the two
 * afterwards. An archive is unpacked inside its volume, which may be a disk of its own, and beside the data that it replaces.
 */
public record VolumeArchives(Launcher launcher, Owner owner, Workspace workspace, Duration silence, Steps steps) {

    /** Gives a command the rights of whoever owns the data. */
    public interface Owner {
        Program of(List<String> command, Path folder) throws IOException;
    }

    /** As the scripts have it: 1,000 records of 10 KiB. */
    private static final long BYTES_PER_TICK = 10_240_000;

    private static final long KEEP_FREE_BYTES = 64 << 20;

    /** A comparison passes over what a worker without root cannot restore. */
    private static final String PRELUDE = """
            set -eu
            export LC_ALL=C
            tar() { command tar --numeric-owner --checkpoint=1000 --checkpoint-action='exec=printf . >>"$TICKS"' "$@"; }
            compare() {
                tar --compare "$@" >differences 2>complaints || [ $? = 1 ] || { cat complaints; exit 2; }
                ! grep ': Cannot ' complaints && ! grep -Ev ': (Uid|Gid|Mode|Mod time) differs$' differences
            }
            export TICKS="$PWD/ticks"
            """;

    private static final String PACK = """
            archive=$1 base=$2
            shift 2
            tar --create --acls --xattrs --xattrs-include='user.*' --sparse --format=posix --use-compress-program='gzip -1' --file "$archive" --directory "$base" \\
                --anchored --exclude=./lost+found --exclude='*/./lost+found' -- "$@"
            """;

    private static final String UNPACK = """
            archive=$1 volume=$2
            shift 2
            if [ ! -d "$volume" ]; then mkdir -p "$volume" && : >"$volume/.slipway-made"; fi
            new=$volume/.slipway-new
            rm -rf "$new" "$volume/.slipway-verified" "$volume/.slipway-placing"
            mkdir "$new"
            chown --reference="$volume" "$new"
            chmod --reference="$volume" "$new"
            tar --extract --acls --xattrs --xattrs-include='user.*' --preserve-permissions --file "$archive" --directory "$new" "$@"
            """;

    private static final String VERIFY_UNPACKED = """
            archive=$1 new=$2/.slipway-new
            shift 2
            compare --file "$archive" --directory "$new" "$@"
            rm -rf "$new"/.slipway-new "$new"/.slipway-verified "$new"/.slipway-placing "$new"/.slipway-made "$new/lost+found"
            sync -f "$new"
            """;

    /** Each step can be repeated, and a folder's name says how far it has come. */
    private static final String SETTLE = """
            [ -d "$1" ] || exit 0
            cd "$1"
            is() { [ -d "$1" ] && [ ! -L "$1" ]; }
            clear() { [ -L "$1" ] || chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }
            if is .slipway-new; then
                if [ "$2" = replace ]; then mv .slipway-new .slipway-verified; else clear .slipway-new; fi
            fi
            if is .slipway-verified; then
                for old in * .[!.]* ..?*; do
                    case $old in .slipway-verified | lost+found) continue ;; esac
                    if [ -e "$old" ] || [ -L "$old" ]; then clear "$old"; printf . >>"$TICKS"; fi
                done
                mv .slipway-verified .slipway-placing
            fi
            if is .slipway-placing; then
                # A folder that gets another parent must be writable.
                chmod u+rwx .slipway-placing
                find .slipway-placing -mindepth 1 -maxdepth 1 -type d ! -writable \\
                    -exec sh -ec 'chmod u+w "$0"; mv -t . "$0"; chmod u-w "./${0##*/}"' {} ';'
                find .slipway-placing -mindepth 1 -maxdepth 1 -exec mv -t . {} +
                chown --reference=.slipway-placing .
                chmod --reference=.slipway-placing .
                rmdir .slipway-placing
                sync -f .
            elif [ -f .slipway-made ]; then
                rm .slipway-made
                rmdir "$1"
            fi
            """;

    /** @param folders from each volume of one replica to its folder in the archive, which is its name or, for a lone one, empty */
    public void pack(Map<Path, String> folders, Path archive) throws StepFailure, IOException, InterruptedException {
        Path first = folders.keySet().iterator().next();
        boolean lone = folders.containsValue("");
        String base = String.valueOf(lone ? first : first.getParent());
        steps.enter(Stage.COPYING_DISK, "Packing the data", null);
        run(
                "pack the data",
                PACK,
                workspace.folder(),
                Stream.concat(
                                Stream.of(archive.toString(), base),
                                folders.values().stream().map(folder -> lone ? "." : folder + "/."))
                        .toList());
        steps.enter(Stage.VERIFYING, "Comparing the archive with the data", null);
        run(
                "find the data in its archive",
                "compare --file \"$1\" --directory \"$2\"",
                workspace.folder(),
                List.of(archive.toString(), base));
    }

    /** Leaves what is in the volume as it is. */
    public void unpack(Path archive, String folder, Path volume) throws StepFailure, IOException, InterruptedException {
        List<String> arguments = Stream.concat(
                        Stream.of(archive.toString(), volume.toString()),
                        folder.isEmpty() ? Stream.empty() : Stream.of("--strip-components=1", "--", folder))
                .toList();
        steps.enter(Stage.UNPACKING, "Unpacking " + volume.getFileName(), null);
        run("unpack the archive", UNPACK, volume, arguments);
        steps.enter(Stage.VERIFYING, "Comparing " + volume.getFileName() + " with the archive", null);
        run("find the archive's content in what was unpacked", VERIFY_UNPACKED, volume, arguments);
    }

    public void requireUnpacked(Path volume) throws StepFailure, IOException, InterruptedException {
        run("find what was unpacked", "[ -d \"$1/.slipway-new\" ]", null, List.of(volume.toString()));
    }

    /** @param replace whether what was unpacked takes the place of the data, or is deleted */
    public void settle(Path volume, boolean replace) throws StepFailure, IOException, InterruptedException {
        run("put the volume in order", SETTLE, null, List.of(volume.toString(), replace ? "replace" : "discard"));
    }

    /** @param filled a folder on the disk that it writes to */
    private void run(String task, String script, @Nullable Path filled, List<String> arguments)
            throws StepFailure, IOException, InterruptedException {
        Path ticks = workspace.folder().resolve("ticks");
        Files.deleteIfExists(ticks);
        Program program = owner.of(
                Stream.concat(Stream.of("/bin/sh", "-c", PRELUDE + script, "slipway"), arguments.stream())
                        .toList(),
                workspace.folder());
        long began = System.nanoTime();
        Optional<Exit> exit;
        try {
            exit = new Command(launcher, workspace, program.environment(), silence)
                    .run(program.command(), workspace.folder(), () -> {
                        long bytes = ticks.toFile().length() * BYTES_PER_TICK;
                        if (filled != null
                                && Files.exists(filled)
                                && filled.toFile().getUsableSpace() < KEEP_FREE_BYTES) {
                            throw new UncheckedIOException(new IOException("the disk is nearly full"));
                        } else if (filled != null && bytes > 0) {
                            steps.progress(new Progress(
                                    bytes, null, (long) (bytes * 1e9 / (System.nanoTime() - began)), null));
                        }
                        return bytes;
                    });
        } catch (UncheckedIOException full) {
            throw new StepFailure(
                    ErrorCode.NO_SPACE, "expected room to " + task + " and found the node's disk nearly full", full);
        }
        if (exit.filter(Exit::succeeded).isEmpty()) {
            throw new StepFailure(
                    exit.isEmpty()
                            ? ErrorCode.STALLED
                            : script.equals(UNPACK) ? ErrorCode.BAD_ARTIFACT : ErrorCode.START_FAILED,
                    "could not " + task + (exit.isEmpty() ? ": nothing moved" : "; the logs have what tar said"));
        }
    }
}
