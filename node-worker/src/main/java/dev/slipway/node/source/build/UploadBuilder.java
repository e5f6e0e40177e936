package dev.slipway.node.source.build;

import static java.util.Objects.requireNonNull;

import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.source.Fetcher;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.node.unpack.Unpacker;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Builds an image from an uploaded folder. The gateway has checked the right to that upload. */
@Component
record UploadBuilder(SharedBuilds builds, Builder builder, Unpacker unpacker, Transfers transfers) implements Fetcher {

    @Override
    public SourceKind kind() {
        return SourceKind.BUILD;
    }

    @Override
    public CachedArtifact fetch(Source source, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        Path sources = sourcesIn(context.workspace());
        try {
            return builds.fetch(
                    source,
                    context,
                    () -> builds.buildOnce(
                            source,
                            List.of("upload", System.getProperty("os.arch"), source.getLocation()),
                            context,
                            () -> make(source, sources.resolve("folder"), context)));
        } finally {
            DataFolder.deleteTree(sources);
        }
    }

    @Override
    public void abandon(Workspace workspace) throws IOException, InterruptedException {
        builder.abandon(workspace, sourcesIn(workspace));
    }

    private Path make(Source source, Path folder, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        Source upload = Source.newBuilder()
                .setKind(SourceKind.BLOB)
                .setLocation(source.getLocation())
                .setSha256(Sources.upload(source).orElseThrow())
                .build();
        context.enter(Stage.DOWNLOADING, "Fetching the upload to build", null);
        try (CachedArtifact archive = context.downloadWithoutPeers(upload);
                Turns.Turn unused = context.awaitDiskTurn()) {
            unpacker.unpackContext(archive.file(), folder);
        }
        return builder.image(requireNonNull(source.getBuild()), Map.of(), folder, context);
    }

    private static Path sourcesIn(Workspace workspace) {
        return workspace.folder().resolve("upload");
    }
}
