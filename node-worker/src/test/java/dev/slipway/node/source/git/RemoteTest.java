package dev.slipway.node.source.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteTest {

    @ParameterizedTest
    @CsvSource(textBlock = """
            https://forge.test/team/shop.git, ../lib.git,                      https://forge.test/team/lib.git,   true
            https://forge.test/team/shop/,    ./lib,                           https://forge.test/team/shop/lib,  true
            https://forge.test/team/shop.git, git@forge.test:other/lib.git,    https://forge.test/other/lib.git,  true
            https://forge.test/team/shop.git, ssh://git@forge.test:22/lib.git, https://forge.test/lib.git,        true
            https://forge.test/team/shop.git, http://forge.test/lib.git,       http://forge.test/lib.git,         false
            https://forge.test/team/shop.git, https://forge.test:8443/lib.git, https://forge.test:8443/lib.git,   false
            https://forge.test/team/shop.git, git@other.test:lib.git,          git@other.test:lib.git,            false
            git@forge.test:team/shop.git,     ../../other/lib.git,             git@forge.test:other/lib.git,      false
            """)
    void aSubmoduleGetsTheLoginOnlyOnTheRepositorysOwnSite(
            String parent, String written, String address, boolean signedIn) throws Exception {
        Remote submodule = Remote.of(parent, "ci:private").submodule(written);

        assertThat(submodule.address()).isEqualTo(address);
        assertThat(submodule.authorization() != null).isEqualTo(signedIn);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/etc", "file:///etc", "ext::sh -c id", "--upload-pack=id", ""})
    void aSubmoduleOnTheNodeItselfIsRefused(String written) {
        assertThatThrownBy(() -> Remote.of("https://forge.test/shop.git", null).submodule(written))
                .hasMessageContaining("over http, https, ssh or git");
    }
}
