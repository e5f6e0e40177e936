package dev.slipway.standalone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.standalone.systemd.Service;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServiceArgumentsTest {

    @Test
    void upKeepsItsWorkloadsAndNamesNoRelativePath() {
        ServiceArguments arguments =
                parse("up --certificate tls/chain.pem --label a=1 --label b=2 --logging.level.root=warn");

        assertThat(arguments.service()).isEqualTo(Service.UP);
        assertThat(arguments.join()).isEmpty();
        assertThat(arguments.start())
                .containsExactly(
                        "up",
                        "--data=/var/lib/slipway-up",
                        "--certificate=" + Path.of("tls/chain.pem").toAbsolutePath(),
                        "--label=a=1",
                        "--label=b=2",
                        "--logging.level.root=warn",
                        "--slipway.node.stop-workloads-on-exit=false");
    }

    @Test
    void anInviteIsUsedOnceAndKeptOutOfTheUnit() {
        ServiceArguments arguments = parse("node --join https://deploy.example:7443 --invite TOKEN --data /srv/node");

        assertThat(arguments.join())
                .containsExactly(
                        "node",
                        "--data=/srv/node",
                        "--join=https://deploy.example:7443",
                        "--invite=TOKEN",
                        "--join-only");
        assertThat(arguments.start()).containsExactly("node", "--data=/srv/node");
    }

    @Test
    void whatNoStartCouldUseIsRefused() {
        assertThatThrownBy(() -> parse("gateway")).hasMessageContaining("`up` or `node`");
        assertThatThrownBy(() -> parse("up shop.yaml")).hasMessageContaining("takes no plan");
        assertThatThrownBy(() -> parse("up --exposed 0.0.0.0:7443")).hasMessageContaining("--exposed");
        assertThatThrownBy(() -> parse("node --join-only")).hasMessageContaining("keeps running");
    }

    private static ServiceArguments parse(String line) {
        return ServiceArguments.parse(List.of(line.split(" ")));
    }
}
