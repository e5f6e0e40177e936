package dev.slipway.model;

import org.jspecify.annotations.Nullable;

/**
 * One thing that is wrong with a plan. It never repeats a variable's value, a file, or a URL's credentials or query.
 *
 * @param path such as {@code workloads.web.command[0]}; empty for the document as a whole
 * @param line from 1
 */
public record Fault(String path, @Nullable Integer line, String message) {}
