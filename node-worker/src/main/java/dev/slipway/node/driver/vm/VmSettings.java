package dev.slipway.node.driver.vm;

import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code slipway.node.vm}, which docs/vms.md explains.
 *
 * @param qemu the emulator, as a path or as a name on the PATH; likewise {@code qemuImg}
 * @param emulate whether to leave KVM alone even where it is usable
 * @param restrictNetwork whether guests are reached through their ports and reach nothing themselves
 * @param firmwareDirs where QEMU's descriptions of UEFI firmware are, the preferred first
 */
@ConfigurationProperties("slipway.node.vm")
record VmSettings(
        @DefaultValue("qemu-system-x86_64") String qemu,
        @DefaultValue("qemu-img") String qemuImg,
        boolean emulate,
        boolean restrictNetwork,

        @DefaultValue({"/etc/qemu/firmware", "/usr/share/qemu/firmware"})
        List<String> firmwareDirs) {}
