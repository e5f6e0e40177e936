package dev.slipway.node.driver;

import java.time.Duration;
import java.util.List;

/** The health check that an image brings. It is used where the plan has none. */
public record ImageCheck(
        List<String> command, Duration timeout, Duration interval, int failures, Duration startPeriod) {}
