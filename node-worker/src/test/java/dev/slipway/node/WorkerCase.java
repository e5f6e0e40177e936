package dev.slipway.node;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** Tests of one worker, called {@code main}, on a broker of its own. */
@Timeout(180)
abstract class WorkerCase {

    @TempDir
    static Path home;

    static Cluster cluster;
    static Hub hub;
    static ConfigurableApplicationContext worker;

    @BeforeAll
    static void startWorker() throws Exception {
        cluster = new Cluster(home);
        hub = new Hub();
        worker = cluster.startWorker("main", Cluster.STOP_ON_EXIT);
    }

    @AfterAll
    static void stopWorker() throws Exception {
        worker.close();
        hub.close();
        cluster.close();
    }
}
