package dev.slipway.standalone;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.jul.LevelChangePropagator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.util.FileSize;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.logging.logback.StructuredLogEncoder;
import org.springframework.core.env.Environment;

/** Sends all that this JVM logs to one file of bounded size, which leaves the terminal to what the user must know. */
final class LogFile {

    private static final FileSize MAX_SIZE = FileSize.valueOf("10MB");
    private static final int OLDER_FILES = 2;
    private static final List<String> BROKER_LOGGERS = List.of("kafka", "org.apache.kafka", "state.change.logger");

    private LogFile() {}

    /** Call it before any service starts. */
    static Path open(DataFolder folder, Settings settings) {
        // Each Spring context would otherwise set the JVM's logging up anew.
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
        Path file = folder.resolve("logs").resolve("slipway.log");
        var context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.reset();
        takeOverJavaLogging(context);
        context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender(context, file, encoder(context, settings)));
        context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.INFO);
        BROKER_LOGGERS.forEach(name -> context.getLogger(name).setLevel(Level.WARN));
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) ->
                context.getLogger(LogFile.class).error("The thread {} died", thread.getName(), failure));
        return file;
    }

    /** For a command that prints its own few lines. A level that is set afterwards logs to the terminal. */
    static void silence() {
        ((LoggerContext) LoggerFactory.getILoggerFactory())
                .getLogger(Logger.ROOT_LOGGER_NAME)
                .setLevel(Level.OFF);
    }

    /** Applies a service's {@code logging.level.*} settings, which then hold for the whole JVM. */
    static void applyLevels(Environment service) {
        var context = (LoggerContext) LoggerFactory.getILoggerFactory();
        Binder.get(service)
                .bind("logging.level", Bindable.mapOf(String.class, LogLevel.class))
                .ifBound(levels -> levels.forEach(
                        (name, level) -> context.getLogger(name).setLevel(Level.toLevel(level.name(), Level.ERROR))));
    }

    private static void takeOverJavaLogging(LoggerContext context) {
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        var levels = new LevelChangePropagator();
        levels.setContext(context);
        context.addListener(levels);
    }

    /** Text, or JSON in the format that {@code logging.structured.format.file} names. */
    private static Encoder<ILoggingEvent> encoder(LoggerContext context, Settings settings) {
        Environment environment = settings.asEnvironment();
        String format = environment.getProperty("logging.structured.format.file", "");
        if (format.isBlank()) {
            return textEncoder(context);
        }
        context.putObject(Environment.class.getName(), environment);
        var encoder = new StructuredLogEncoder();
        encoder.setContext(context);
        encoder.setCharset(StandardCharsets.UTF_8);
        encoder.setFormat(format);
        try {
            encoder.start();
        } catch (IllegalArgumentException e) {
            throw new CannotRunException(
                    "Expected logging.structured.format.file to be ecs, gelf or logstash, and found '" + format + "'.",
                    e);
        }
        return encoder;
    }

    private static Encoder<ILoggingEvent> textEncoder(LoggerContext context) {
        var encoder = new PatternLayoutEncoder();
        encoder.setContext(context);
        encoder.setCharset(StandardCharsets.UTF_8);
        encoder.setPattern("%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level [%.20thread] %logger{36}: "
                + "%replace(%X){'.+', '[$0] '}%msg%n");
        encoder.start();
        return encoder;
    }

    private static RollingFileAppender<ILoggingEvent> appender(
            LoggerContext context, Path file, Encoder<ILoggingEvent> encoder) {
        var appender = new RollingFileAppender<ILoggingEvent>();
        appender.setContext(context);
        appender.setFile(file.toString());
        appender.setEncoder(encoder);

        var rolling = new FixedWindowRollingPolicy();
        rolling.setContext(context);
        rolling.setParent(appender);
        rolling.setFileNamePattern(file.toString().replace("%", "\\%") + ".%i");
        rolling.setMaxIndex(OLDER_FILES);
        rolling.start();

        var trigger = new SizeBasedTriggeringPolicy<ILoggingEvent>();
        trigger.setContext(context);
        trigger.setMaxFileSize(MAX_SIZE);
        trigger.start();

        appender.setRollingPolicy(rolling);
        appender.setTriggeringPolicy(trigger);
        appender.start();
        return appender;
    }
}
