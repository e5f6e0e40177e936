package dev.slipway.system.faults.rig;

import dev.slipway.system.harness.SmallDisk;

/** A worker with all that can go wrong around it. One for containers has neither a small disk nor a fake clock. */
public record Machine(Member worker, Cable cable, SmallDisk disk, FakeClock clock, boolean linked)
        implements AutoCloseable {

    public String name() {
        return worker.name();
    }

    @Override
    public void close() {
        worker.close();
        if (disk != null) {
            disk.close();
        }
        cable.close();
    }
}
