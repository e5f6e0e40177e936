package dev.slipway.node.health;

/**
 * Why a check has failed.
 *
 * @param summary holds nothing of the workload's own, and so can be part of a status
 * @param said the beginning of the workload's answer, with one character for each byte. It is as private as its output
 */
public record Finding(String summary, String said) {

    public static final int MOST_BYTES = 512;

    public Finding(String summary) {
        this(summary, "");
    }
}
