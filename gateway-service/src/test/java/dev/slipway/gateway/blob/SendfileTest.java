package dev.slipway.gateway.blob;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SendfileTest {

    @Test
    void onlyAFileSystemThatIsKnownToBeLocalIsTrustedNotToHang() {
        assertThat(Sendfile.isLocal(Path.of("/dev/shm/not/made/yet"))).isTrue();
        assertThat(Sendfile.isLocal(Path.of("/proc"))).isFalse();
    }
}
