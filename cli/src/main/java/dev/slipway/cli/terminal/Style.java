package dev.slipway.cli.terminal;

/** How a piece of text looks where colour is allowed. */
public enum Style {
    PLAIN("0"),
    BOLD("1"),
    DIM("2"),
    BAD("31"),
    GOOD("32"),
    WARNING("33"),
    ACTIVE("36");

    private final String code;

    Style(String code) {
        this.code = code;
    }

    /** The colour of a state, a status, a health or a stage. */
    public static Style of(String state) {
        return switch (state) {
            case "SUCCEEDED", "DEPLOYED", "HEALTHY", "RUNNING", "COMPLETED", "ONLINE", "IN_USE" -> GOOD;
            case "FAILED", "REJECTED", "DEPLOY_FAILURE", "DELETE_FAILURE", "DOWN", "LOST", "MISSING" -> BAD;
            case "DEGRADED", "UNKNOWN", "DRAINING", "CANCELLING", "CANCELLED", "SUPERSEDED" -> WARNING;
            case "NONE", "NEVER_DEPLOYED", "DELETED", "DISCARDED", "STOPPED", "QUEUED", "WAITING" -> DIM;
            default -> ACTIVE;
        };
    }

    String paint(String text) {
        return this == PLAIN ? text : "\033[" + code + "m" + text + "\033[0m";
    }
}
