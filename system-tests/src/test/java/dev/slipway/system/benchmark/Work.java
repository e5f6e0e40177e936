package dev.slipway.system.benchmark;

/** The rows of the comparison. Less is better in each. */
enum Work {
    SUBMIT_TO_RUNNING("Submit a `sleep` until a client sees it running, median", "ms"),
    WARM_SUBMIT_TO_RUNNING("The same, warm", "ms"),
    BURST("%d such deployments from 8 clients, until all run", "s"),
    WARM_BURST("The same, warm", "s"),
    BUSY_MEMORY("Memory of the platform with those running", "MB"),
    WARM_BUSY_MEMORY("The same, warm", "MB"),
    SLOW_HUB("The same `sleep` with 32 MiB from a hub that gives 1 MiB/s a connection", "s"),
    CUT("The same, cut at 60%%", "s"),
    ACCEPT_MEDIAN("Accept a request, median", "ms"),
    WARM_ACCEPT_MEDIAN("The same, warm", "ms"),
    WARM_ACCEPT_P99("The same, warm, p99", "ms"),
    START("Start to ready", "s"),
    IDLE_MEMORY("Idle memory", "MB");

    static final int BURST_SIZE = Integer.getInteger("benchmark.burst", 100);

    private final String title;
    private final String unit;

    Work(String title, String unit) {
        this.title = title;
        this.unit = unit;
    }

    String title() {
        return title.formatted(BURST_SIZE);
    }

    String show(double value) {
        return MarkdownTable.figure(value, unit);
    }
}
