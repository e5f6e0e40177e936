package dev.slipway.origin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.slipway.trust.HostPattern;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Only the checks themselves: nothing here opens a socket or asks a name server. */
class AddressPolicyTest {

    private static final Url HUB = Url.parse("http://hub/a").orElseThrow();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "169.254.0.1",
                "169.254.255.254",
                "fe80::1",
                "::ffff:a9fe:707",
                "::a9fe:707",
                "64:ff9b::a9fe:707",
                "fd00:ec2::254"
            })
    void aNameIsRefusedIfAnyOfItsAddressesIsLinkLocal(String address) {
        AddressPolicy policy = resolvingTo("127.0.0.1", address);

        assertThatThrownBy(() -> policy.resolve("hub")).isInstanceOf(AddressPolicy.Forbidden.class);
        assertThatThrownBy(() -> policy.checkBehindProxy(HUB)).isInstanceOf(AddressPolicy.Forbidden.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "::1", "10.1.2.3", "169.253.255.255", "169.255.0.0", "2001:db8::a9fe:707"})
    void otherAddressesPass(String address) throws Exception {
        assertThat(resolvingTo(address).resolve("hub")).containsExactly(InetAddress.getByName(address));
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, false",
        "127.9.9.9, false",
        "0.0.0.0, false",
        "::1, false",
        "::, false",
        "10.1.2.3, true",
        "7f00::1, true"
    })
    void withoutLoopbackANameIsRefusedIfAnyOfItsAddressesIsOnIt(String address, boolean allowed) {
        AddressPolicy policy = resolvingTo("192.0.2.1", address).withoutLoopback(Proxies.NONE);

        assertThat(catchThrowable(() -> policy.resolve("hub", 80)) == null).isEqualTo(allowed);
        assertThat(catchThrowable(() -> policy.checkBehindProxy(HUB)) == null).isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource({
        "hub.test, http://hub.test:81/, true",
        "hub.test:81, http://hub.test:81/, true",
        "hub.test:81, http://hub.test:82/, false",
        "127.0.0.0/8, http://127.0.0.1/, true",
        "*, http://hub.test/, false",
        "*.test, http://hub.test/, false",
        "*, http://proxy.test:3128/, true",
        "*, http://proxy.test:3129/, false"
    })
    void loopbackStaysOpenToProxiesAndToHostsWithAnEntryOfTheirOwn(String entry, String url, boolean allowed) {
        AddressPolicy policy = new AddressPolicy(
                        List.of(entry), host -> new InetAddress[] {InetAddress.getLoopbackAddress()})
                .withoutLoopback(new Proxies(Map.of("https_proxy", "proxy.test:3128")));

        assertThat(catchThrowable(() -> policy.addressesOf(Url.parse(url).orElseThrow())) == null)
                .isEqualTo(allowed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0x7f.1", "0177.0.0.1", "2130706433", "127.0.0.1."})
    void anAddressInAnUnusualSpellingIsNotLeftToAnotherProgram(String host) {
        Url url = Url.parse("http://" + host + "/").orElseThrow();

        assertThatThrownBy(() -> resolvingTo("192.0.2.1").checkBehindProxy(url)).hasMessageContaining("different ways");
    }

    @Test
    void aNameThatOnlyTheProxyKnowsIsLeftToIt() {
        var policy = new AddressPolicy(List.of(), host -> {
            throw new UnknownHostException(host);
        });

        assertThatCode(() -> policy.checkBehindProxy(HUB)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({
        "Hub.Example, https://hub.example/a, true",
        "hub.example, https://eu.hub.example/a, false",
        "hub.example, https://hub.example@other.example/a, false",
        "*.hub.example, https://eu.hub.example/a, true",
        "*.hub.example, https://nothub.example/a, false",
        "hub.example:443, https://hub.example/a, true",
        "hub.example:443, http://hub.example/a, false",
        "10.0.0.0/8, http://10.200.0.1/a, true",
        "10.0.0.0/8, http://11.0.0.1/a, false",
        "10.0.0.0/8, http://10.example/a, false",
        "[::1]:8080, http://[::1]:8080/a, true",
        "2001:db8::/32, http://[2001:db8::7]/a, true"
    })
    void theAllowListMatchesWholeNamesPortsAndBlocks(String entry, String url, boolean allowed) {
        var policy = new AddressPolicy(List.of(entry), InetAddress::getAllByName);

        Throwable refusal =
                catchThrowable(() -> policy.checkListed(Url.parse(url).orElseThrow()));

        assertThat(refusal == null).isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource({
        "http://hub.example/, http://all:3128/",
        "https://hub.example/, http://secure:8080/",
        "https://corp.example/, ",
        "https://eu.corp.example/, ",
        "https://notcorp.example/, http://secure:8080/",
        "http://192.168.4.4/, "
    })
    void proxyVariablesAreReadAsUsual(String url, String proxy) throws Exception {
        var proxies = new Proxies(Map.of(
                "https_proxy", "http://me:pass@secure:8080",
                "HTTPS_PROXY", "http://overridden:1",
                "ALL_PROXY", "all:3128",
                "NO_PROXY", ".corp.example, 192.168.0.0/16"));

        assertThat(proxies.of(Url.parse(url).orElseThrow()).map(Url::toString).orElse(null))
                .isEqualTo(proxy);
    }

    private static AddressPolicy resolvingTo(String... literals) {
        InetAddress[] addresses = List.of(literals).stream()
                .map(literal -> HostPattern.literal(literal).orElseThrow())
                .toArray(InetAddress[]::new);
        return new AddressPolicy(List.of(), host -> addresses);
    }
}
