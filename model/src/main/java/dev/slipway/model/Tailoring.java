package dev.slipway.model;

import java.util.Map;

/**
 * What makes one document the plan of one environment.
 *
 * @param environment whose {@code overrides} count
 * @param variables for {@code ${var:NAME}}
 */
public record Tailoring(String environment, Map<String, String> variables) {}
