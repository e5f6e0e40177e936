package dev.slipway.orchestrator.state;

public record Key<T extends Record>(String text, Class<T> type) {

    /** The least key under this one. */
    public String first() {
        return text + "/";
    }

    /** The least key above all that are under this one. */
    public String end() {
        return text + (char) ('/' + 1);
    }
}
