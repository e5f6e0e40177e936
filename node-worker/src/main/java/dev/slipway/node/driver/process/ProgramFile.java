package dev.slipway.node.driver.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Says why Linux would not run a file, which it would itself call "not found" or hand to a shell. */
final class ProgramFile {

    private static final int BEGINNING = 256;
    private static final int ELF_BYTE_ORDER = 5;
    private static final int ELF_MACHINE = 18;

    private static final Map<Integer, String> PROCESSORS = Map.of(
            3,
            "x86",
            8,
            "MIPS",
            20,
            "PowerPC",
            21,
            "64-bit PowerPC",
            22,
            "s390x",
            40,
            "32-bit Arm",
            62,
            "x86-64",
            183,
            "arm64",
            243,
            "RISC-V",
            258,
            "LoongArch");

    /** From a 64-bit processor to the one whose programs it may run too. */
    private static final Map<Integer, Integer> FORERUNNERS = Map.of(62, 3, 183, 40, 21, 20);

    /** Mach-O in either byte order, and its form for several processors. */
    private static final Pattern MACH_O = Pattern.compile("(c[ef]faedfe|feedfac[ef]|cafebabe000000).*");

    /** These three take a return after an option for a blank. */
    private static final Pattern WINDOWS_SCRIPT =
            Pattern.compile("#!(?!\\h*\\S*/(perl|python|ruby)\\S*\\h)[^\\n]*\\r\\n");

    private static final Path EMULATORS = Path.of("/proc/sys/fs/binfmt_misc");

    private ProgramFile() {}

    /** What the file is, if that cannot run here. */
    static Optional<String> obstacleIn(Path file) throws IOException {
        byte[] start = Files.isReadable(file) ? beginningOf(file) : new byte[0];
        String text = new String(start, ISO_8859_1);
        if (WINDOWS_SCRIPT.matcher(text).lookingAt()) {
            return Optional.of("a script with Windows line ends; save it with LF, or set 'eol=lf' in .gitattributes");
        } else if (text.startsWith("\u00ef\u00bb\u00bf#!")) {
            return Optional.of("a script that begins with a byte order mark; save it without one");
        } else if (MACH_O.matcher(HexFormat.of().formatHex(start)).matches()) {
            return Optional.of("a program for macOS");
        } else if (hasEmulators()) {
            return Optional.empty();
        } else if (text.startsWith("MZ") && !text.startsWith("MZqFpD")) {
            // The exception is a program that is a shell script too, as Cosmopolitan makes them.
            return Optional.of("a program for Windows");
        }
        int own = processorOf(beginningOf(Path.of("/proc/self/exe"))).orElse(0);
        return processorOf(start)
                .filter(found -> found != own && !found.equals(FORERUNNERS.get(own)))
                .map(found -> "a program for " + nameOf(found) + ", while this node is " + nameOf(own));
    }

    private static boolean hasEmulators() {
        return Stream.of(requireNonNullElse(EMULATORS.toFile().list(), new String[0]))
                .anyMatch(name -> name.matches("(?i).*(qemu|rosetta|box|fex|wine|wsl|cli).*"));
    }

    private static Optional<Integer> processorOf(byte[] start) {
        if (start.length < ELF_MACHINE + 2 || !new String(start, 0, 4, ISO_8859_1).equals("\177ELF")) {
            return Optional.empty();
        }
        ByteOrder order = start[ELF_BYTE_ORDER] == 1 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
        return Optional.of(
                Short.toUnsignedInt(ByteBuffer.wrap(start).order(order).getShort(ELF_MACHINE)));
    }

    private static String nameOf(int processor) {
        return PROCESSORS.getOrDefault(processor, "the processor " + processor);
    }

    private static byte[] beginningOf(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(BEGINNING);
        }
    }
}
