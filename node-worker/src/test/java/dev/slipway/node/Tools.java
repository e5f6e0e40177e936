package dev.slipway.node;

import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/** For tests that need programs which a machine may not have. */
public final class Tools {

    private Tools() {}

    /** Skips the test and says why, or fails it where SLIPWAY_REQUIRE_TOOLS is true, as in CI. */
    public static void require(boolean present, String whyNot) {
        if (Boolean.parseBoolean(System.getenv("SLIPWAY_REQUIRE_TOOLS"))) {
            Assertions.assertTrue(present, whyNot);
        }
        Assumptions.assumeTrue(present, whyNot);
    }
}
