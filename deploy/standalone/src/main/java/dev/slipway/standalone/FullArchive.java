package dev.slipway.standalone;

/** Tells the whole program from the small archive that gateways serve, which runs a linked node and the client. */
final class FullArchive {

    private FullArchive() {}

    /** Call it before any class is loaded that the small archive lacks. */
    static void require(String what) {
        if (FullArchive.class.getResource("/dev/slipway/gateway/GatewayApplication.class") == null) {
            throw new CannotRunException(
                    what + " needs the full archive of Slipway; this one runs only a linked node and the client.");
        }
    }
}
