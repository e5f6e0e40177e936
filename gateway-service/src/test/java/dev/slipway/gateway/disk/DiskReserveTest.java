package dev.slipway.gateway.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.gateway.http.ApiException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class DiskReserveTest {

    private static final long MIB = 1 << 20;
    private static final int PIECE = 10_000;

    private final AtomicLong usable = new AtomicLong(100 * MIB);
    private final DiskReserve disk = new DiskReserve(usable::get, 40 * MIB);

    @Test
    void whatIsPromisedCountsAsUsedUntilItIsWrittenOrGivenBack() {
        try (var first = disk.claim(50 * MIB)) {
            assertThatThrownBy(() -> disk.claim(11 * MIB))
                    .hasMessage("The gateway's disk has no room for another 11.0 MiB. Of the 100.0 MiB that are free,"
                            + " 40.0 MiB are kept in reserve, and uploads under way need 50.0 MiB.");
            write(first, 20 * MIB);
            disk.claim(10 * MIB).close();
        }

        assertThatThrownBy(() -> disk.claim(41 * MIB)).isInstanceOf(ApiException.class);
        write(disk.claim(40 * MIB), 40 * MIB);
    }

    @Test
    void aFileOfUnknownSizeIsStoppedShortOfTheReserve() {
        var endless = disk.claim(-1);

        assertThatThrownBy(() -> write(endless, 100 * MIB)).isInstanceOf(ApiException.class);
        assertThat(usable.get()).isBetween(40 * MIB, 41 * MIB);
    }

    @Test
    void aFileIsStoppedOnceOthersHaveTakenItsRoom() {
        var claim = disk.claim(50 * MIB);
        usable.addAndGet(-30 * MIB);

        assertThatThrownBy(() -> write(claim, 50 * MIB)).isInstanceOf(ApiException.class);
        assertThat(usable.get()).isGreaterThan(68 * MIB);
    }

    private void write(DiskReserve.Claim claim, long bytes) {
        for (long left = bytes; left > 0; left -= PIECE) {
            int piece = (int) Math.min(PIECE, left);
            claim.spend(piece);
            usable.addAndGet(-piece);
        }
    }
}
