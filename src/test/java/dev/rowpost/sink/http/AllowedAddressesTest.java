package dev.rowpost.sink.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Options;
import inet.ipaddr.IPAddressString;
import java.net.Inet6Address;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** It only classifies addresses, and opens no socket. */
class AllowedAddressesTest {
    private static AllowedAddresses allowed(Object ranges) {
        return new AllowedAddresses(new Options("sink", Map.of("allow_addresses", ranges)));
    }

    private static Predicate<String> allowing(Object ranges) {
        AllowedAddresses allowed = allowed(ranges);
        return text -> allowed.test(new IPAddressString(text).getAddress().toInetAddress());
    }

    @Test
    void byDefaultOnlyPublicAddressesAreAllowed() {
        assertThat("""
                0.0.0.0 0.1.2.3 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.254 168.63.129.16
                169.254.0.1 172.16.0.0 172.31.255.255 192.0.0.8 192.0.2.1 192.168.1.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255
                :: ::1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1 2001:db8::1 2002:a00:1:: fc00::1 fd00::1 fe80::1 fec0::1 ff02::1""".split("\\s")).noneMatch(allowing(List.of()));
        assertThat(
                        "9.255.255.255 11.0.0.0 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2001:200::1 2a00::1 64:ff9b::11.0.0.0"
                                .split(" "))
                .allMatch(allowing(List.of()));
    }

    @Test
    void anIpv4AddressInsideAnIpv6OneCountsAsItself() throws UnknownHostException {
        byte[] mapped = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1, 10, 0, 0, 1};
        Inet6Address address = Inet6Address.getByAddress(null, mapped, 0);

        assertThat(allowed(List.of()).test(address)).isFalse();
        assertThat(allowed("10.0.0.0/8").test(address)).isTrue();
    }

    @Test
    void theOptionAddsRangesInEachFormOfAList() {
        for (Object ranges :
                List.of(List.of("10.1.0.0/16", "::1"), "10.1.0.0/16, ::1", Map.of("0", "10.1.0.0/16", "1", "::1"))) {
            assertThat(List.of("10.1.0.0", "10.1.255.255", "::1", "11.0.0.0")).allMatch(allowing(ranges));
            assertThat(List.of("10.2.0.0", "127.0.0.1", "0.0.0.1")).noneMatch(allowing(ranges));
        }
    }

    @Test
    void anUnclearRangeIsRefused() {
        for (Object range :
                List.of("10.1", "010.0.0.1", "*", "localhost", "10.0.0.0/33", "10.0.0.256", List.of(List.of("::1")))) {
            assertThatThrownBy(() -> allowed(range)).hasMessageStartingWith("sink.allow_addresses must");
        }
    }
}
