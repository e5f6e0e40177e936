package dev.slipway.node.reconcile;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.control.ControlPlane;
import dev.slipway.node.driver.Drivers;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.journal.Journal;
import dev.slipway.node.machine.Capacity;
import dev.slipway.node.machine.Ports;
import dev.slipway.node.machine.Secrets;
import dev.slipway.node.output.OutputShipper;
import dev.slipway.node.proxy.ProxyKeeper;
import dev.slipway.node.report.Reporter;
import dev.slipway.node.source.Fetchers;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.node.volume.VolumeMeter;
import dev.slipway.node.volume.VolumeStore;
import java.time.Clock;
import org.springframework.stereotype.Component;

/** The parts of the node that every generation works with. */
@Component
record NodeServices(
        NodeSettings settings,
        Clock clock,
        DataFolder data,
        Journal journal,
        Drivers drivers,
        Fetchers fetchers,
        Transfers transfers,
        Capacity capacity,
        Ports ports,
        VolumeStore volumes,
        VolumeMeter meter,
        Secrets secrets,
        PreparationTurns turns,
        CatchUp catchUp,
        Reporter reporter,
        OutputShipper outputShipper,
        Launcher launcher,
        ProxyKeeper proxy,
        ControlPlane controlPlane) {}
