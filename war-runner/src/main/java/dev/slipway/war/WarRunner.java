package dev.slipway.war;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Wrapper;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.valves.ErrorReportValve;
import org.apache.tomcat.util.scan.StandardJarScanner;

/**
 * Serves one WAR until it is asked to end. The port opens only once the application has started, and one that cannot
 * start ends the JVM, so neither looks healthy.
 *
 * <p>The node gives the first arguments: the WAR, an empty folder, the address and the port. The plan's {@code args}
 * follow.
 */
public final class WarRunner {

    private static final String CONTEXT_PATH = "--context-path=";
    private static final int FAILED = 1;
    private static final int USAGE = 2;

    private final Tomcat tomcat = new Tomcat();

    private WarRunner(Path folder) throws IOException {
        tomcat.setBaseDir(folder.toString());
        Files.createDirectories(tomcat.getHost().getAppBaseFile().toPath());
        var errorPages = new ErrorReportValve();
        errorPages.setShowReport(false);
        errorPages.setShowServerInfo(false);
        tomcat.getHost().getPipeline().addValve(errorPages);
    }

    public static void main(String[] args) throws IOException {
        System.getProperties().putIfAbsent("java.util.logging.SimpleFormatter.format", "%4$s %5$s%6$s%n");
        String contextPath = contextPath(List.of(args).subList(4, args.length));
        Path folder = Path.of(args[1]);
        var runner = new WarRunner(folder);
        runner.add(JavaEe.toJakarta(Path.of(args[0]), folder), contextPath);
        try {
            runner.serve(args[2], Integer.parseInt(args[3]));
        } catch (LifecycleException | RuntimeException e) {
            exit(FAILED, "The application did not start: " + rootCause(e));
        }
    }

    private static String contextPath(List<String> options) {
        String path = "";
        for (String option : options) {
            if (!option.startsWith(CONTEXT_PATH + "/")) {
                exit(
                        USAGE,
                        "Expected " + CONTEXT_PATH + "/PATH as the only one of a WAR's args, and found another."
                                + " Options for the JVM go in the variable JDK_JAVA_OPTIONS.");
            }
            path = option.substring(CONTEXT_PATH.length()).replaceFirst("/+$", "");
        }
        return path;
    }

    private void listen(String host, int port) {
        var connector = new Connector();
        connector.setProperty("address", host);
        connector.setPort(port);
        connector.setThrowOnFailure(true);
        tomcat.setConnector(connector);
    }

    private void add(Path war, String contextPath) {
        var context = (StandardContext)
                tomcat.addWebapp(contextPath, war.toAbsolutePath().toString());
        context.setFailCtxIfServletStartFails(true);
        // These look for what an application leaks into a JVM that outlives it, and this one does not.
        context.setClearReferencesRmiTargets(false);
        context.setClearReferencesThreadLocals(false);
        ((StandardJarScanner) context.getJarScanner()).setScanClassPath(false);
        // A WAR does not change, so a JSP is compiled once. Its source is not for error pages either.
        context.addContainerListener(event -> {
            if (event.getData() instanceof Wrapper servlet && "jsp".equals(servlet.getName())) {
                servlet.addInitParameter("development", "false");
            }
        });
        tomcat.enableNaming();
    }

    private void serve(String host, int port) throws LifecycleException {
        tomcat.start();
        for (var application : tomcat.getHost().findChildren()) {
            if (!application.getState().isAvailable()) {
                exit(FAILED, "The application did not start; the lines above say why.");
            }
        }
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "stop-tomcat"));
        listen(host, port);
        tomcat.getServer().await();
    }

    private void stop() {
        try {
            tomcat.stop();
        } catch (LifecycleException e) {
            Logger.getLogger(WarRunner.class.getName()).log(Level.WARNING, "Tomcat did not stop cleanly", e);
        }
    }

    private static Throwable rootCause(Throwable failure) {
        return failure.getCause() == null ? failure : rootCause(Objects.requireNonNull(failure.getCause()));
    }

    @SuppressWarnings("SystemExitOutsideMain") // The application's own threads would keep the JVM alive.
    private static void exit(int code, String message) {
        System.err.println(message);
        System.exit(code);
    }
}
