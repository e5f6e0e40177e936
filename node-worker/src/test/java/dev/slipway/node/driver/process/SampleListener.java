package dev.slipway.node.driver.process;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;
import java.util.concurrent.Semaphore;

/** The code in the tests' WARs. The variable MOOD says how it behaves. */
@WebListener
public final class SampleListener implements ServletContextListener {

    private final String mood = System.getenv().getOrDefault("MOOD", "");

    @Override
    public void contextInitialized(ServletContextEvent event) {
        switch (mood) {
            case "brief" -> {
                System.out.println("done");
                System.exit(0);
            }
            case "broken" -> throw new IllegalStateException("no database");
            default -> System.out.println("ready");
        }
    }

    @Override
    public void contextDestroyed(ServletContextEvent event) {
        if (mood.equals("stubborn")) {
            new Semaphore(0).acquireUninterruptibly();
        }
        System.out.println("tidied up");
    }
}
