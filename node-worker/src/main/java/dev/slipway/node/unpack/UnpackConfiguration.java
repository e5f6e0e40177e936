package dev.slipway.node.unpack;

import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives the node its {@link Unpacker}. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(UnpackLimits.class)
public class UnpackConfiguration {

    @Bean
    Unpacker unpacker(UnpackLimits limits) {
        return new Unpacker(limits);
    }
}
