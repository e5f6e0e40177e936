package dev.slipway.orchestrator.plan;

import java.net.URL;

public enum SourceKind {
    UNKNOWN,
    URL,
    BLOB,
    IMAGE,
    GIT,
    GLANCE,
    FLIST,
    BUILD;

    public boolean suits(WorkloadType type) {
        return switch (this) {
            case IMAGE, BUILD -> type == WorkloadType.CONTAINER;
            case FLIST -> type == WorkloadType.CONTAINER || type == WorkloadType.PROCESS;
            case GLANCE -> type == WorkloadType.VM || type == WorkloadType.PROCESS;
            case URL, BLOB -> type != WorkloadType.CONTAINER;
            case GIT -> true;
            case UNKNOWN -> false;
        };
    }
}
