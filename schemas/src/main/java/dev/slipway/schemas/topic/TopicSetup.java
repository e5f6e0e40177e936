package dev.slipway.schemas.topic;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * Creates the topics that are missing and checks those that exist. Any number of services may do so at once. One that
 * may not create topics waits for one that may. A node never creates any, and looks at nothing but their partitions.
 * First of all it makes sure that this is the Kafka which the service's folders belong to.
 */
public final class TopicSetup {

    private static final Logger log = LoggerFactory.getLogger(TopicSetup.class);
    private static final int CALL_TIMEOUT_MILLIS = 10_000;

    /**
     * Unlike a count of the brokers, it is right while they are still coming up. Unlike the cluster's default for topics,
     * it is 3 unless someone has lowered it, and no orchestrator can work with fewer brokers than it asks for.
     */
    private static final String CLUSTERS_REPLICAS = "transaction.state.log.replication.factor";

    private static final int REPLICAS_IF_UNKNOWN = 3;

    /** A broker may hear of new topics a moment after the others. */
    private static final Duration SECOND_LOOK = Duration.ofSeconds(2);

    private final Map<String, Object> adminProperties;
    private final Role role;
    private final TopicSettings settings;
    private final Layout layout;
    private final ClusterIdentity identity;
    private final Consumer<KafkaRefusedException> onRefusal;

    /** Null until Kafka has been asked. Empty if it would not tell. */
    private volatile @Nullable Config brokerSettings;

    private volatile @Nullable String clusterId;

    /** With an orchestrator's role and the default settings. */
    public TopicSetup(Map<String, Object> adminProperties) {
        this(adminProperties, Role.ORCHESTRATOR, TopicSettings.DEFAULTS, List.of(), refusal -> {});
    }

    /** The listener hears of a refusal before it is thrown. */
    public TopicSetup(
            Map<String, Object> adminProperties,
            Role role,
            TopicSettings settings,
            List<ClusterFolder> folders,
            Consumer<KafkaRefusedException> onRefusal) {
        this.adminProperties = new HashMap<>(adminProperties);
        // The defaults would wait a minute for one broker that hangs. Another attempt may ask another.
        if (this.adminProperties.putIfAbsent(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, CALL_TIMEOUT_MILLIS)
                == null) {
            this.adminProperties.putIfAbsent(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, CALL_TIMEOUT_MILLIS);
        }
        this.role = role;
        this.settings = settings;
        this.onRefusal = onRefusal;
        layout = new Layout(settings);
        identity = new ClusterIdentity(role, folders);
    }

    /**
     * Returns once every topic is as it should be, waiting for as long as Kafka is away.
     *
     * @return what a new changelog must be given to be as safe as the topics
     * @throws KafkaRefusedException if it is another cluster's Kafka, a topic has other settings, or Kafka refuses this
     *     service
     */
    public Replication await() throws InterruptedException {
        return repeat(this::setUp);
    }

    /**
     * For a service that runs: returns once Kafka has shown that it is still the same, and changes nothing in it.
     *
     * @throws KafkaRefusedException if it is not
     */
    public void confirm() throws InterruptedException {
        identity.join(repeat(this::describeOwn));
    }

    /** The ID of the assignments topic, which every role may see. Empty until {@link #await} has returned. */
    public Optional<String> clusterId() {
        return Optional.ofNullable(clusterId);
    }

    private <T> T repeat(Attempt<T> attempt) throws InterruptedException {
        var wait = new Wait(log, "Kafka");
        try {
            Admin admin = connect(wait);
            try {
                while (true) {
                    try {
                        return attempt.on(admin);
                    } catch (NotYetException e) {
                        wait.because(e.getMessage());
                    } catch (ExecutionException e) {
                        wait.because(reasonToWait(requireNonNull(e.getCause())));
                        if (e.getCause() instanceof TimeoutException) {
                            // If the clock has been set back, this client waits that much longer to connect again.
                            admin.close(Duration.ZERO);
                            admin = connect(wait);
                        }
                    }
                }
            } finally {
                admin.close(Duration.ZERO);
            }
        } catch (KafkaRefusedException e) {
            onRefusal.accept(e);
            throw e;
        }
    }

    private Admin connect(Wait wait) throws InterruptedException {
        while (true) {
            try {
                return Admin.create(adminProperties);
            } catch (KafkaException e) {
                // Under Compose and Kubernetes, a broker has no name until it runs. Only the words tell this case.
                String reason = NestedExceptionUtils.getMostSpecificCause(e).getMessage();
                if (reason == null || !reason.startsWith("No resolvable bootstrap urls")) {
                    throw new KafkaRefusedException("the settings under spring.kafka cannot be used", e);
                }
                wait.because("no host of " + servers() + " has an address");
            }
        }
    }

    private String reasonToWait(Throwable fault) {
        if (fault instanceof TimeoutException) {
            return "no answer from " + servers();
        }
        if (fault instanceof RetriableException
                || fault instanceof TopicExistsException
                || fault instanceof InvalidReplicationFactorException) {
            return String.valueOf(fault.getMessage());
        }
        if (fault instanceof SslAuthenticationException) {
            throw new KafkaRefusedException("the TLS handshake with Kafka at " + servers() + " failed", fault);
        }
        if (fault instanceof AuthenticationException) {
            throw new KafkaRefusedException("Kafka at " + servers() + " does not accept its credentials", fault);
        }
        if (fault instanceof AuthorizationException) {
            throw new KafkaRefusedException(
                    "its Kafka principal may not describe the topics slipway.*, and needs the ACLs of its role");
        }
        throw new KafkaRefusedException("Kafka would not set up the topics", fault);
    }

    private Replication setUp(Admin admin) throws ExecutionException, InterruptedException, NotYetException {
        Map<String, TopicDescription> found = describeOwn(admin);
        // What is there is judged first, so that nothing is added to a cluster that will be refused.
        check(admin, found);
        List<Topic<?>> missing = role.topics().stream()
                .filter(topic -> !found.containsKey(topic.name()))
                .toList();
        if (!missing.isEmpty()) {
            create(admin, missing);
            throw new NotYetException("the new topics are reaching the brokers");
        }
        identity.join(found);
        clusterId =
                requireNonNull(found.get(Topics.ASSIGNMENTS.name())).topicId().toString();
        return replication(
                admin,
                found.values().stream().mapToInt(Layout::replicasOf).min().orElseThrow());
    }

    private Map<String, TopicDescription> describeOwn(Admin admin) throws ExecutionException, InterruptedException {
        Map<String, TopicDescription> found = describe(admin, role.topicNames());
        if (identity.mismatch(admin, found).isPresent()) {
            Thread.sleep(SECOND_LOOK.toMillis());
            found = describe(admin, role.topicNames());
            identity.mismatch(admin, found).ifPresent(mismatch -> {
                throw new KafkaRefusedException(mismatch);
            });
        }
        return found;
    }

    private static Map<String, TopicDescription> describe(Admin admin, List<String> names)
            throws ExecutionException, InterruptedException {
        Map<String, TopicDescription> found = new HashMap<>();
        for (KafkaFuture<TopicDescription> answer :
                admin.describeTopics(names).topicNameValues().values()) {
            try {
                TopicDescription topic = answer.get(3L * CALL_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
                found.put(topic.name(), topic);
            } catch (java.util.concurrent.TimeoutException e) {
                // The client's own limit goes by the time of day.
                throw new ExecutionException(new TimeoutException(e));
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                    throw e;
                }
            }
        }
        return found;
    }

    private void create(Admin admin, List<Topic<?>> missing)
            throws ExecutionException, InterruptedException, NotYetException {
        String forAnother =
                "an orchestrator has yet to create " + missing.get(0).name();
        if (role == Role.NODE) {
            throw new NotYetException(forAnother);
        }
        Replication replication = replication(admin, wantedReplicas(admin).orElse(REPLICAS_IF_UNKNOWN));
        List<NewTopic> topics =
                missing.stream().map(topic -> layout.create(topic, replication)).toList();
        try {
            admin.createTopics(topics).all().get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof AuthorizationException) {
                throw new NotYetException(
                        role == Role.GATEWAY
                                ? forAnother
                                : missing.get(0).name() + " is missing, and this principal may not create it");
            }
            throw e;
        }
        log.info("Created {} topics, each with {}", topics.size(), replication);
    }

    private void check(Admin admin, Map<String, TopicDescription> found)
            throws ExecutionException, InterruptedException, NotYetException {
        List<Topic<?>> topics = role.topics().stream()
                .filter(topic -> found.containsKey(topic.name()))
                .toList();
        List<String> faults = new ArrayList<>();
        topics.forEach(topic -> faults.addAll(layout.partitionFaults(topic, requireNonNull(found.get(topic.name())))));
        if (role != Role.NODE && !found.isEmpty()) {
            int least = wantedReplicas(admin).orElse(1);
            Map<String, Config> configs = configs(admin, found.keySet());
            for (Topic<?> topic : topics) {
                faults.addAll(layout.faults(
                        topic,
                        requireNonNull(found.get(topic.name())),
                        requireNonNull(configs.get(topic.name())),
                        least));
            }
            for (String name : role.changelogs()) {
                TopicDescription changelog = found.get(name);
                if (changelog != null) {
                    faults.addAll(layout.changelogFaults(changelog, requireNonNull(configs.get(name)), least));
                }
            }
        }
        if (!faults.isEmpty()) {
            throw new KafkaRefusedException(String.join("; ", faults));
        }
    }

    private static Map<String, Config> configs(Admin admin, Collection<String> topics)
            throws ExecutionException, InterruptedException {
        Map<String, Config> byName = new HashMap<>();
        admin.describeConfigs(topics.stream()
                        .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
                        .toList())
                .all()
                .get()
                .forEach((topic, config) -> byName.put(topic.name(), config));
        return byName;
    }

    private Replication replication(Admin admin, int replicas)
            throws ExecutionException, InterruptedException, NotYetException {
        boolean unclean = role != Role.NODE
                && brokerSetting(admin, TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG)
                        .filter(Boolean::parseBoolean)
                        .isPresent();
        return new Replication(replicas, settings.minInsyncOf(replicas), unclean);
    }

    private Optional<Integer> wantedReplicas(Admin admin)
            throws ExecutionException, InterruptedException, NotYetException {
        Integer chosen = settings.replicas();
        return chosen != null
                ? Optional.of(chosen)
                : brokerSetting(admin, CLUSTERS_REPLICAS).map(Integer::valueOf);
    }

    private Optional<String> brokerSetting(Admin admin, String name)
            throws ExecutionException, InterruptedException, NotYetException {
        Config known = brokerSettings;
        if (known == null) {
            known = askForBrokerSettings(admin);
            brokerSettings = known;
        }
        return Optional.ofNullable(known.get(name)).map(ConfigEntry::value);
    }

    private static Config askForBrokerSettings(Admin admin)
            throws ExecutionException, InterruptedException, NotYetException {
        // Kafka names a random live broker as the controller, so the next attempt gets past one that hangs.
        Node broker = admin.describeCluster().controller().get();
        if (broker == null) {
            throw new NotYetException("no broker is ready");
        }
        var resource = new ConfigResource(ConfigResource.Type.BROKER, broker.idString());
        try {
            return requireNonNull(
                    admin.describeConfigs(List.of(resource)).all().get().get(resource));
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RetriableException) {
                throw e;
            }
            return new Config(List.of());
        }
    }

    private String servers() {
        Object servers = adminProperties.get(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG);
        return String.valueOf(servers).replaceAll("^\\[|]$", "");
    }

    private interface Attempt<T> {
        T on(Admin admin) throws ExecutionException, InterruptedException, NotYetException;
    }

    /** Nothing is wrong, but something has yet to happen. */
    private static final class NotYetException extends Exception {

        NotYetException(String reason) {
            super(reason);
        }
    }
}
