package dev.slipway.system.harness;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Properties;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** The workload that the tests deploy. It tells any caller who it is. It is shipped alone, so it uses only the JDK. */
public final class SampleApp {

    public static final String GREETING = "the sample app is listening";

    private static final AtomicInteger POSTS = new AtomicInteger();

    private SampleApp() {}

    public static void main(String[] args) throws IOException {
        var report = new Properties();
        System.getenv().forEach((name, value) -> report.setProperty("env." + name, value));
        report.setProperty("pid", Long.toString(ProcessHandle.current().pid()));
        try (var release = SampleApp.class.getResourceAsStream("/release.properties")) {
            report.load(release);
        }
        int port = Integer.parseInt(System.getenv("PORT_HTTP"));
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.createContext("/", exchange -> answer(exchange, report));
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
        System.out.println(GREETING);
    }

    /** {@code /slow} takes half a second, and with {@code FAIL_EVERY} so many POSTs get one 500. */
    private static void answer(HttpExchange exchange, Properties report) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.getRequestBody().readAllBytes();
            if (exchange.getRequestURI().getPath().equals("/slow")) {
                LockSupport.parkNanos(500_000_000);
            }
            String every = System.getenv("FAIL_EVERY");
            boolean fails = every != null
                    && exchange.getRequestMethod().equals("POST")
                    && POSTS.incrementAndGet() % Integer.parseInt(every) == 0;
            exchange.sendResponseHeaders(fails ? 500 : 200, 0);
            report.store(exchange.getResponseBody(), null);
        }
    }
}
