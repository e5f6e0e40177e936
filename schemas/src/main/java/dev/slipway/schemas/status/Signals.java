package dev.slipway.schemas.status;

import java.util.List;
import java.util.Optional;

/** Linux's signals, and the codes with which a shell reports them. */
public final class Signals {

    /** From number 1 on. */
    private static final List<String> NAMES = List.of(
            ("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU"
                            + " URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS")
                    .split(" "));

    private static final int FIRST_CODE = 129;

    private Signals() {}

    /** Such as SIGKILL for 137. */
    public static Optional<String> nameOf(int code) {
        int index = code - FIRST_CODE;
        return index >= 0 && index < NAMES.size() ? Optional.of("SIG" + NAMES.get(index)) : Optional.empty();
    }

    public static Optional<Integer> codeOf(String name) {
        int index = NAMES.indexOf(name.replaceFirst("^SIG", ""));
        return index < 0 ? Optional.empty() : Optional.of(FIRST_CODE + index);
    }
}
