package dev.slipway.system.faults.rig;

import dev.slipway.system.harness.Api;
import java.util.List;
import java.util.Map;

/** All of a rig but its workers. */
public interface ControlPlane extends AutoCloseable {

    List<Member> members();

    /** Those that serve the API. */
    List<Member> gateways();

    List<Integer> gatewayPorts();

    /** The nodes that it brings along. */
    List<String> ownNodes();

    /** An admin's, once it is up. */
    String token();

    /** For a client that may read and write every topic. */
    Map<String, Object> kafkaSettings();

    Api registryApi();

    /** Before the start. The disks are in memory. */
    void keepDataOnSmallDisks();

    @Override
    void close();
}
