package dev.slipway.node.driver.container;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Driver;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.ImageCheck;
import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.Preparation;
import dev.slipway.node.driver.Steps;
import dev.slipway.node.driver.Variables;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.container.oci.Image;
import dev.slipway.node.driver.container.oci.ImageConfig;
import dev.slipway.node.driver.container.oci.Registries;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.schemas.plan.ExposedPorts;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.stereotype.Component;

/** Pulls an image with the node's own downloads, and has Podman unpack and run it. */
@Component
@EnableConfigurationProperties(ContainerSettings.class)
final class ContainerDriver implements Driver {

    private static final int MOST_PORTS_OF_AN_IMAGE = 100;

    private final Host host = Host.discover();
    private final Launcher launcher;
    private final Registries registries;
    private final Transfers transfers;
    private final NodeSettings settings;
    private final ContainerSettings own;
    private final Path folder;
    private final Podman podman;
    private final ImageStore images;
    private final LayerHolds layers;
    private final Limits limits;
    private volatile SelfTest selfTest;

    ContainerDriver(
            NodeSettings settings, ContainerSettings own, Launcher launcher, Registries registries, Transfers transfers)
            throws IOException, InterruptedException {
        this.launcher = launcher;
        this.registries = registries;
        this.transfers = transfers;
        this.settings = settings;
        this.own = own;
        folder = Files.createDirectories(settings.dataFolder()).toRealPath().resolve("podman");
        selfTest = runSelfTest();
        podman = new Podman(host, folder, selfTest.choice());
        images = new ImageStore(podman, folder);
        layers = new LayerHolds(transfers);
        limits = new Limits(podman);
    }

    @Override
    public WorkloadType type() {
        return WorkloadType.CONTAINER;
    }

    @Override
    public Optional<String> unavailable() {
        return selfTest.failure();
    }

    @Override
    public List<String> remarks() {
        String network = "Containers get their networks from "
                + selfTest.choice().network().program() + ".";
        return host.program(Init.PROGRAM).isPresent()
                ? List.of(network)
                : List.of(network, "They get no init as process 1: install " + Init.PROGRAM + ".");
    }

    @Override
    public Optional<String> tryAgain() throws InterruptedException {
        selfTest = runSelfTest();
        podman.choose(selfTest.choice());
        return selfTest.failure();
    }

    @Override
    public void prepare(Workspace workspace, Workload definition, Preparation preparation)
            throws StepFailure, IOException, InterruptedException {
        Source source = Objects.requireNonNull(definition.getArtifact(), "a container has an image")
                .getSource();
        try (Image image = switch (source.getKind()) {
            case IMAGE -> registries.pull(source, Duration.ofMillis(definition.getStallTimeoutMillis()), preparation);
            case FLIST -> Image.ofRoot(preparation.fetch(source), transfers, workspace.folder());
            default -> Image.ofBuild(preparation.fetch(source), transfers, workspace.folder());
        }) {
            ImageConfig config = ImageConfig.read(Files.copy(image.configFile(), configFile(workspace)))
                    .under(definition);
            config.commandLine(definition.getCommand(), definition.getArgs());
            Mounts.check(definition, config);
            try (Turns.Turn unused = preparation.awaitDiskTurn()) {
                preparation.enter(Stage.UNPACKING, "Unpacking the image", null);
                images.load(image, workspace);
            }
            layers.take(workspace);
        }
        List<String> unenforced = limits.unenforced(definition.getResources());
        if (!unenforced.isEmpty()) {
            preparation.note("This node reserves " + String.join(" and ", unenforced)
                    + " but cannot enforce the limit: Podman has no control group for that");
        }
    }

    @Override
    public boolean isPrepared(Workspace workspace) {
        return Files.exists(configFile(workspace)) && images.imageOf(workspace).isPresent();
    }

    @Override
    public void recover(Workspace workspace) throws IOException {
        launcher.recover(workspace);
    }

    @Override
    public Map<String, Port> ports(Workspace workspace, Workload definition) throws StepFailure, IOException {
        Map<String, Port> ports = new TreeMap<>(definition.getPorts());
        Set<String> open = definition.getPorts().values().stream()
                .map(port -> ExposedPorts.nameOf(new Port(
                        null,
                        port.getTarget() == null ? port.getPublished() : port.getTarget(),
                        port.getProtocol(),
                        null)))
                .collect(Collectors.toSet());
        List<String> ofTheImage = definition.getExpose().contains(ExposedPorts.OF_THE_IMAGE)
                ? ImageConfig.read(configFile(workspace)).ports()
                : List.of();
        Stream.concat(definition.getExpose().stream(), ofTheImage.stream().limit(MOST_PORTS_OF_AN_IMAGE))
                .flatMap(written -> ExposedPorts.parse(written).stream())
                .filter(port -> !open.contains(ExposedPorts.nameOf(port)))
                .forEach(port -> ports.put(ExposedPorts.nameOf(port), port));
        return ports;
    }

    @Override
    public Execution start(Launch launch, Steps steps) throws StepFailure, IOException, InterruptedException {
        Workspace workspace = launch.workspace();
        Workload definition = launch.definition();
        String image = images.imageOf(workspace)
                .orElseThrow(() -> new StepFailure(
                        ErrorCode.START_FAILED, "expected the image in the node's storage and found it deleted"));
        ImageConfig config = ImageConfig.read(configFile(workspace)).under(definition);
        var mounts = new Mounts(launch, config);
        steps.enter(
                Stage.STARTING,
                (definition.getLifecycle() == Lifecycle.JOB ? "Running the job" : "Starting the container")
                        + warningOf(mounts.unplanned()),
                null);
        Variables variables = variables(launch);
        List<String> commandLine = config.commandLine(variables.command(), variables.args());
        List<String> init = Boolean.TRUE.equals(definition.getInit()) ? Init.options(host, commandLine) : List.of();
        List<String> options = new ArrayList<>(Container.ALWAYS);
        options.addAll(init);
        // As JSON, the words arrive whole whatever the worker's locale.
        options.add("--entrypoint=" + Podman.JSON.writeValueAsString(commandLine));
        var container = new Container(podman, workspace);
        Optional.ofNullable(definition.getUser()).ifPresent(user -> options.add("--user=" + user));
        container.seeds().fill(mounts.folders(), options, image);

        options.addAll(container
                .network()
                .setUp(
                        definition.getName(),
                        Openings.of(launch),
                        launch.briefing(),
                        definition.getFiles().keySet().stream()
                                .map(config::absolute)
                                .collect(Collectors.toSet())));
        options.addAll(mounts.options(variables.files()));
        Optional.ofNullable(definition.getWorkingDir()).ifPresent(path -> options.add("--workdir=" + path));
        options.addAll(limits.options(definition.getResources()));
        container.create(options, image, variables.environment(), variables.secretNames());
        mounts.makeFoldersForFiles(container);
        mounts.makeWorkingFolder(container);
        long outputBefore = workspace.output().end();
        var run = new ContainerRun(container, launcher.launch(workspace, container.attachment()));
        run.awaitStart(!init.isEmpty(), outputBefore);
        return run;
    }

    @Override
    public Variables variables(Launch launch) {
        return new Variables(
                launch,
                new Variables.Viewpoint(
                        "0.0.0.0",
                        Openings.portsInside(launch),
                        launch.definition().getVolumes(),
                        Network::seenFromInside));
    }

    @Override
    public Program beside(Launch launch, List<String> command) throws IOException {
        return new Container(podman, launch.workspace())
                .exec(List.of(), variables(launch).words(command));
    }

    @Override
    public Program attached(Launch launch, List<String> command, boolean terminal) throws IOException {
        return new Container(podman, launch.workspace())
                .exec(
                        terminal
                                ? List.of("--interactive", "--tty", "--env=TERM", "--detach-keys=")
                                : List.of("--interactive"),
                        variables(launch).words(command));
    }

    @Override
    public Optional<Program> asOwnerOfVolumes(List<String> command, Path folder) throws IOException {
        return host.isRoot() || unavailable().isPresent()
                ? Optional.empty()
                : Optional.of(podman.program(
                        folder,
                        Stream.concat(Stream.of("unshare"), command.stream()).toArray(String[]::new)));
    }

    @Override
    public Optional<ImageCheck> imageCheck(Workspace workspace) throws StepFailure, IOException {
        return Files.exists(configFile(workspace))
                ? ImageConfig.read(configFile(workspace)).check()
                : Optional.empty();
    }

    @Override
    public Optional<Execution> adopt(Workspace workspace) throws IOException, InterruptedException {
        layers.take(workspace);
        return launcher.adopt(workspace)
                .map(attachment -> new ContainerRun(new Container(podman, workspace), attachment));
    }

    @Override
    public void remove(Workspace workspace) throws IOException, InterruptedException {
        if (images.imageOf(workspace).isPresent()) {
            new Container(podman, workspace).remove();
        }
        if (Files.exists(Mounts.instanceData(workspace))) {
            reclaim(Mounts.instanceData(workspace));
        }
        images.release(workspace);
        layers.release(workspace);
    }

    @Override
    public void reclaim(Path volume) throws IOException, InterruptedException {
        if (!host.isRoot() && host.lack().isEmpty()) {
            Podman scratch = podman.scratch();
            try {
                scratch.reclaim(volume);
            } finally {
                scratch.erase();
            }
        }
    }

    @Override
    public Optional<Long> measure(Path volume) throws IOException, InterruptedException {
        if (host.isRoot() || host.lack().isPresent()) {
            return Optional.empty();
        }
        Podman scratch = podman.scratch();
        try {
            return scratch.measure(volume);
        } finally {
            scratch.erase();
        }
    }

    /** For a build. */
    Podman podmanIn(Path store) {
        return new Podman(host, store, selfTest.choice());
    }

    private static String warningOf(List<String> unplanned) {
        return unplanned.isEmpty()
                ? ""
                : ". Its image keeps data in " + String.join(" and ", unplanned)
                        + ", which goes with this instance unless 'volumes' names it";
    }

    private SelfTest runSelfTest() throws InterruptedException {
        Optional<String> obstacle = launcher.unavailable().or(() -> obstacleIn(settings, folder));
        return obstacle.isPresent() ? SelfTest.skipped(host, folder, obstacle.get()) : SelfTest.run(host, folder, own);
    }

    private static Optional<String> obstacleIn(NodeSettings settings, Path folder) {
        if (!settings.allowContainers()) {
            return Optional.of("containers are off: set slipway.node.allow-containers=true");
        }
        return folder.toString().matches(".*[:,$].*")
                ? Optional.of("Podman cannot use a data folder with ':', ',' or '$' in its path: choose another")
                : Optional.empty();
    }

    private static Path configFile(Workspace workspace) {
        return workspace.folder().resolve("image.json");
    }
}
