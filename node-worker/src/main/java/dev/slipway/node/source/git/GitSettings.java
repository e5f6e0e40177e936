package dev.slipway.node.source.git;

import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code slipway.node.git}, which docs/git.md explains.
 *
 * @param lendCredentialsTo the environments that fetch as the worker's user; {@code *} stands for any run of characters
 */
@ConfigurationProperties("slipway.node.git")
record GitSettings(@DefaultValue List<String> lendCredentialsTo) {}
