package dev.slipway.node.link;

/** An event: a line that the person who started the node should read. */
public record LinkNews(String line) {}
