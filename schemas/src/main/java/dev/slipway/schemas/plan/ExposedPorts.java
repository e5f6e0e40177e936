package dev.slipway.schemas.plan;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A container's {@code expose}. Each such port is also named as it is written, such as {@code 5432/tcp}, which no other can be. */
public final class ExposedPorts {

    /** Stands for all that the image exposes. */
    public static final String OF_THE_IMAGE = "image";

    private static final Pattern WRITTEN = Pattern.compile("([1-9]\\d{0,4})(?:/(tcp|udp))?");
    private static final int HIGHEST = 65_535;

    private ExposedPorts() {}

    /** As a plan and an image write it. Without a protocol, it is TCP's. */
    public static Optional<Port> parse(String written) {
        return Optional.of(WRITTEN.matcher(written.toLowerCase(Locale.ROOT)))
                .filter(Matcher::matches)
                .filter(port -> Integer.parseInt(port.group(1)) <= HIGHEST)
                .map(port -> new Port(
                        null,
                        Integer.valueOf(port.group(1)),
                        "udp".equals(port.group(2)) ? Protocol.UDP : Protocol.TCP,
                        null));
    }

    public static Optional<Integer> numberOf(String written) {
        return parse(written).map(Port::getTarget);
    }

    public static String nameOf(Port port) {
        return port.getTarget() + "/" + port.getProtocol().name().toLowerCase(Locale.ROOT);
    }

    public static boolean isOne(String portName) {
        return portName.contains("/");
    }
}
