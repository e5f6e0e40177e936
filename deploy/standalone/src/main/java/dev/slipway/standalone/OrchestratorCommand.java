package dev.slipway.standalone;

import dev.slipway.orchestrator.OrchestratorApplication;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "orchestrator", description = "Run one orchestrator against any Kafka and schema registry.")
final class OrchestratorCommand implements Runnable {

    @Mixin
    ExtraSettings extra = new ExtraSettings();

    @Override
    public void run() {
        LoneService.run("orchestrator", OrchestratorApplication.builder(), extra.settings());
    }
}
