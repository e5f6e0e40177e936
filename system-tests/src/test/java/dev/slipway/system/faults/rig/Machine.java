package dev.slipway.system.faults.rig;

import dev.slipway.system.harness.SmallDisk;

/** A worker with all that can go wrong around it. */
public record Machine(Member worker, Cable cable, SmallDisk disk, FakeClock clock, boolean linked)
        implements AutoCloseable {

    public String name() {
        return worker.name();
    }

    @Override
    public void close() {
        worker.close();
        disk.close();
        cable.close();
    }
}
