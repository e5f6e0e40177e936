package dev.slipway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InviteCommandsTest {

    private static final String FAR = "'url':'https://deploy.example:7443'";

    @AutoClose
    private ScriptedGateway gateway;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
    }

    @Test
    void anInviteIsOneLineToPasteAndTheRestAreNotes() {
        var result = gateway.answer(201, invite("'id':'edge-1','allowProcesses':true,'curlPin':'sha256//a+b=='," + FAR))
                .run("nodes invite edge-1 --label region=eu --label a=b=c --allow-processes --lifetime 7d".split(" "));

        String join = "slipway node --join https://deploy.example:7443 --invite slipway_1_2_3 --data ~/slipway-data\n";
        assertThat(result.out()).isEqualTo(join);
        assertThat(result.err())
                .contains("expires at 2030-01-02T03:04:05Z")
                .endsWith("  curl -f -k --pinnedpubkey sha256//a+b== https://deploy.example:7443/node.tar.gz | tar xz"
                        + " && slipway-node/bin/" + join)
                .doesNotContain("--allow-processes", "--expose");
        assertThat(gateway.requests.get(0).text().replace('"', '\''))
                .isEqualTo("{'id':'edge-1','labels':{'region':'eu','a':'b=c'},'allowProcesses':true,'lifetime':'7d'}");
    }

    @Test
    void anInviteToLoopbackSaysWhatItCannotDo() {
        var result = gateway.answer(201, invite("'uses':20,'url':'http://[::1]:7480','curlPin':'sha256//a'"))
                .run("nodes", "invite", "--uses", "20");

        assertThat(result.out()).contains("--join 'http://[::1]:7480' ");
        assertThat(result.err())
                .contains("20 nodes", "--allow-processes", "Only this machine", "--expose", "--public-url")
                .contains("curl -f 'http://[::1]:7480/node.tar.gz' |");
    }

    @Test
    void curlKeepsItsAuthoritiesWhereAProxyEndsTls() {
        var result =
                gateway.answer(201, invite("'id':'a','curlPin':null," + FAR)).run("nodes", "invite", "a");

        assertThat(result.err()).contains("curl -f https://deploy.example:7443/node.tar.gz |");
    }

    @Test
    void anInviteWhoseAnswerWasLostIsRevoked() {
        var result = gateway.cutAfter("{'inviteId':")
                .answer(200, "{'inviteId':'i1','id':'edge-1','token':null}")
                .answer(204, "")
                .run("nodes", "invite", "edge-1");

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains("revoked; create another");
        assertThat(gateway.requests.get(2).line()).isEqualTo("DELETE /v1/invites/i1");
    }

    @Test
    void invitesAreListedAndInvitesAndKeysAreRevoked() {
        var list = gateway.answer(200, "{'items':[" + invite("'uses':20,'used':3,'labels':{'a':'b'}") + "]}")
                .run("nodes", "invites");
        gateway.answer(204, "").run("nodes", "uninvite", "edge-1");
        gateway.answer(204, "").run("nodes", "revoke", "edge-2");

        assertThat(list.out()).containsPattern("i1 +\\(any\\) +3/20 +no .* a=b");
        assertThat(gateway.requests)
                .map(ScriptedGateway.Request::line)
                .endsWith("DELETE /v1/invites/edge-1", "DELETE /v1/nodes/edge-2/credential");
    }

    @Test
    void nodesShowTheirAddressAndTheirLink() {
        String revoked = "{'id':'b','state':'LOST','address':'10.0.0.2','credential':'REVOKED'}";
        var list = gateway.answer(
                        200,
                        "{'items':[{'id':'a','state':'ONLINE','address':'10.0.0.1','credential':'VALID'}," + revoked
                                + ",{'id':'c','state':'ONLINE','address':'10.0.0.3'}]}")
                .run("nodes");
        var one = gateway.answer(200, revoked).run("nodes", "show", "b");

        assertThat(list.out().replaceAll(" +", " "))
                .contains("a ONLINE linked 10.0.0.1", "b LOST revoked 10.0.0.2", "c ONLINE 10.0.0.3");
        assertThat(one.out().replaceAll(" +", " ")).contains("Link revoked", "Address 10.0.0.2");
    }

    private static String invite(String fields) {
        return "{'inviteId':'i1','token':'slipway_1_2_3','expiresAt':'2030-01-02T03:04:05.678Z'," + fields + "}";
    }
}
