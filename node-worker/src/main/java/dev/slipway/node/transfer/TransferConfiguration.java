package dev.slipway.node.transfer;

import dev.slipway.node.unpack.UnpackConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Gives the node its {@link Transfers}, and the unpacker for what they bring. */
@Configuration(proxyBeanMethods = false)
@Import(UnpackConfiguration.class)
public class TransferConfiguration {

    @Bean
    Transfers transfers() {
        return new Transfers();
    }
}
