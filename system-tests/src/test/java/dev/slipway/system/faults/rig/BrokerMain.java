package dev.slipway.system.faults.rig;

import dev.slipway.embedded.KafkaNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import org.apache.kafka.metadata.storage.Formatter;

/** One Kafka broker and controller, from a properties file. */
public final class BrokerMain {

    private BrokerMain() {}

    public static void main(String[] arguments) throws Exception {
        var settings = new Properties();
        try (var file = Files.newBufferedReader(Path.of(arguments[0]))) {
            settings.load(file);
        }
        String logs = settings.getProperty("log.dirs");
        new Formatter()
                .setPrintStream(System.out)
                .setNodeId(Integer.parseInt(settings.getProperty("node.id")))
                .setClusterId(arguments[1])
                .setControllerListenerName(settings.getProperty("controller.listener.names"))
                .addDirectory(logs)
                .setMetadataLogDirectory(logs)
                .setIgnoreFormatted(true)
                .run();
        KafkaNode node = KafkaNode.start(new KafkaConfig(settings, false));
        Runtime.getRuntime().addShutdownHook(new Thread(node::close));
    }
}
