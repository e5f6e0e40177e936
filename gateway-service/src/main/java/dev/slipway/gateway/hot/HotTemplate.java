package dev.slipway.gateway.hot;

import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.Firmware;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Vm;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A plan's VMs as Nova servers. It is JSON, which Heat takes as it does YAML. Its description says what is left out. */
public final class HotTemplate {

    private static final long GIB = 1L << 30;

    private final Map<String, Workload> vms = new LinkedHashMap<>();
    private final Set<String> omissions = new LinkedHashSet<>();
    private final ObjectNode parameters = object();
    private final ObjectNode resources = object();
    private final ObjectNode outputs = object();

    private HotTemplate(Plan plan) {
        for (Workload workload : plan.getWorkloads()) {
            if (workload.getType() == WorkloadType.VM) {
                vms.put(workload.getName(), workload);
            } else {
                omit(
                        workload,
                        "the whole workload, which is of the type "
                                + workload.getType().name().toLowerCase(Locale.ROOT));
            }
        }
        if (!vms.isEmpty()) {
            parameter("network", "The network that the servers join");
        }
        vms.values().forEach(this::addServers);
    }

    public static JsonNode of(String environment, long version, Plan plan) {
        var hot = new HotTemplate(plan);
        String description = "The VMs of version %d of the Slipway environment %s.".formatted(version, environment)
                + (hot.omissions.isEmpty()
                        ? ""
                        : "\nWhat has no equivalent, and is left out:\n- " + String.join("\n- ", hot.omissions));
        ObjectNode template =
                object().put("heat_template_version", "2018-08-31").put("description", description);
        template.set("parameters", hot.parameters);
        template.set("resources", hot.resources);
        template.set("outputs", hot.outputs);
        return template;
    }

    /** Names join their parts with an underscore, which no workload's name has. */
    private void addServers(Workload vm) {
        ObjectNode server = object();
        server.set("flavor", parameter(vm.getName() + "_flavor", flavorAdvice(vm)));
        server.putArray("networks").addObject().set("network", reference("get_param", "network"));
        addDisk(vm, server);
        addPorts(vm, server);
        addSetUp(vm, server);
        List<String> dependencies = vm.getDependsOn().stream()
                .filter(vms::containsKey)
                .flatMap(name -> serversOf(Objects.requireNonNull(vms.get(name))))
                .toList();
        serversOf(vm).forEach(name -> {
            ObjectNode resource = resource(name, "OS::Nova::Server", server);
            if (!dependencies.isEmpty()) {
                dependencies.forEach(resource.putArray("depends_on")::add);
            }
            outputs.putObject(name + "_networks")
                    .putObject("value")
                    .putArray("get_attr")
                    .add(name)
                    .add("networks");
        });
        noteOmissions(vm);
    }

    private void addDisk(Workload vm, ObjectNode server) {
        Source source = artifactOf(vm).getSource();
        String name = vm.getName() + "_image";
        ObjectNode image = parameter(name, "A Glance image of the disk with sha256 " + source.getSha256());
        if (source.getKind() == SourceKind.GLANCE) {
            parameters
                    .withObjectProperty(name)
                    .put("default", Objects.requireNonNullElse(source.getRevision(), source.getLocation()));
        } else {
            omit(vm, "its artifact; upload that to Glance, and give it as " + name);
        }
        Long bytes = guestOf(vm).getDiskBytes();
        if (bytes == null) {
            server.set("image", image);
        } else {
            server.putArray("block_device_mapping_v2")
                    .addObject()
                    .put("boot_index", 0)
                    .put("volume_size", (bytes + GIB - 1) / GIB)
                    .put("delete_on_termination", false)
                    .set("image", image);
        }
    }

    private void addPorts(Workload vm, ObjectNode server) {
        if (vm.getPorts().isEmpty()) {
            return;
        }
        ObjectNode group = object();
        ArrayNode rules = group.putArray("rules");
        vm.getPorts().values().stream()
                .sorted(Comparator.comparing(Port::getTarget).thenComparing(Port::getProtocol))
                .map(port -> object().put("protocol", port.getProtocol().name().toLowerCase(Locale.ROOT))
                        .put("port_range_min", port.getTarget())
                        .put("port_range_max", port.getTarget()))
                .distinct()
                .forEach(rules::add);
        server.putArray("security_groups").add(add(vm.getName() + "_ports", "OS::Neutron::SecurityGroup", group));
    }

    /** Nova takes one key pair, by name, so the keys go to cloud-init beside the user data. */
    private void addSetUp(Workload vm, ObjectNode server) {
        List<ObjectNode> parts = new ArrayList<>();
        if (!guestOf(vm).getSshKeys().isEmpty()) {
            ObjectNode keys = object();
            guestOf(vm).getSshKeys().forEach(keys.putObject("cloud_config").putArray("ssh_authorized_keys")::add);
            parts.add(add(vm.getName() + "_keys", "OS::Heat::CloudConfig", keys));
        }
        String userData = guestOf(vm).getUserData();
        if (userData != null && !guestOf(vm).getTemplated()) {
            parts.add(add(vm.getName() + "_user_data", "OS::Heat::SoftwareConfig", object().put("config", userData)));
        }
        if (!parts.isEmpty()) {
            ObjectNode mime = object();
            parts.forEach(part -> mime.withArrayProperty("parts").addObject().set("config", part));
            server.put("user_data_format", "RAW")
                    .set("user_data", add(vm.getName() + "_set_up", "OS::Heat::MultipartMime", mime));
        }
    }

    private void noteOmissions(Workload vm) {
        Map<String, Boolean> present = new LinkedHashMap<>();
        present.put("replicas: all; there is one server", vm.getEveryNode());
        present.put(
                "node and nodeLabels",
                vm.getNode() != null || !vm.getNodeLabels().isEmpty());
        present.put(
                "stable ports and host names; they need a node's proxy",
                vm.getPorts().values().stream().anyMatch(port -> port.getFront() != null));
        present.put(
                "published ports; a server is reached at its own address",
                vm.getPorts().values().stream().anyMatch(port -> port.getPublished() != null));
        present.put("volumes", !vm.getVolumes().isEmpty());
        present.put(
                "vm.firmware; set hw_firmware_type on the image", guestOf(vm).getFirmware() != Firmware.AUTO);
        present.put(
                "vm.userData, which names variables or secrets that only Slipway can fill in",
                guestOf(vm).getTemplated());
        present.put("health", vm.getHealth().getKind() != CheckKind.NONE);
        present.put("artifact.follow", artifactOf(vm).getFollow() != null);
        present.put("dependsOn, for workloads that are not VMs", !vms.keySet().containsAll(vm.getDependsOn()));
        present.put("update, stallTimeout and stopTimeout; Heat has its own ways", true);
        present.forEach((what, has) -> {
            if (has) {
                omit(vm, what);
            }
        });
    }

    private static String flavorAdvice(Workload vm) {
        Resources asked = vm.getResources();
        List<String> needs = new ArrayList<>();
        if (asked.getCpuMillis() > 0) {
            needs.add((asked.getCpuMillis() + 999) / 1000 + " vCPUs");
        }
        if (asked.getMemoryBytes() > 0) {
            needs.add((asked.getMemoryBytes() >> 20) + " MiB of memory");
        }
        return "The flavor of " + vm.getName()
                + (needs.isEmpty() ? "" : ", with at least " + String.join(" and ", needs));
    }

    private static Stream<String> serversOf(Workload vm) {
        return IntStream.range(0, vm.getEveryNode() ? 1 : vm.getReplicas())
                .mapToObj(replica -> vm.getName() + "_" + replica);
    }

    private static Artifact artifactOf(Workload vm) {
        return Objects.requireNonNull(vm.getArtifact());
    }

    private static Vm guestOf(Workload vm) {
        return Objects.requireNonNull(vm.getVm());
    }

    private void omit(Workload workload, String what) {
        omissions.add(workload.getName() + ": " + what);
    }

    /** Declares it, and returns a reference to it. */
    private ObjectNode parameter(String name, String description) {
        parameters.putObject(name).put("type", "string").put("description", description);
        return reference("get_param", name);
    }

    /** Declares a resource, and returns a reference to it. */
    private ObjectNode add(String name, String type, ObjectNode properties) {
        resource(name, type, properties);
        return reference("get_resource", name);
    }

    private ObjectNode resource(String name, String type, ObjectNode properties) {
        return resources.putObject(name).put("type", type).set("properties", properties);
    }

    private static ObjectNode reference(String function, String name) {
        return object().put(function, name);
    }

    private static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }
}
