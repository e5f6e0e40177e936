package dev.slipway.gateway.notice;

import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code slipway.gateway.notifications}, which docs/notifications.md explains.
 *
 * @param allowedHosts the hosts that receivers may have; empty for all
 * @param troubleAfter how long an environment or a node must be in trouble before receivers are told
 * @param recoveredAfter how long it must then be well
 */
@ConfigurationProperties("slipway.gateway.notifications")
record NoticeSettings(
        @DefaultValue List<String> allowedHosts,
        @DefaultValue("10s") Duration troubleAfter,
        @DefaultValue("1m") Duration recoveredAfter) {}
