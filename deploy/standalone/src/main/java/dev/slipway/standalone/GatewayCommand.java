package dev.slipway.standalone;

import dev.slipway.gateway.GatewayApplication;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "gateway", description = "Run one gateway against any Kafka and schema registry.")
final class GatewayCommand implements Runnable {

    @Mixin
    ExposeOptions expose = new ExposeOptions();

    @Mixin
    ExtraSettings extra = new ExtraSettings();

    @Override
    public void run() {
        LoneService.run(
                "gateway", GatewayApplication.builder(), expose.settings().with(extra.settings()));
    }
}
