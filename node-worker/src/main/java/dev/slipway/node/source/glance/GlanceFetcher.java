package dev.slipway.node.source.glance;

import dev.slipway.node.driver.Meter;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.openstack.Cloud;
import dev.slipway.node.openstack.Clouds;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.source.Fetcher;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Retries;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.origin.HttpService;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Url;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Finds the image, downloads it as any file is downloaded, and holds it to Glance's own hash. */
@Component
record GlanceFetcher(Clouds clouds, Transfers transfers) implements Fetcher {

    @Override
    public SourceKind kind() {
        return SourceKind.GLANCE;
    }

    @Override
    public CachedArtifact fetch(Source source, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        String pin = source.getSha256();
        Access access = context.requester().accessTo(source);
        // A rollback to what is cached needs no cloud.
        Optional<CachedArtifact> cached =
                pin == null || Sources.isStale(source) ? Optional.empty() : transfers.find(pin, access);
        CachedArtifact artifact = cached.isPresent() ? cached.get() : fromGlance(source, access, context);
        context.verified(artifact.sha256());
        return artifact;
    }

    private CachedArtifact fromGlance(Source source, Access access, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        clouds.requireGrant(context.workspace().id().environment());
        Retries retries = context.retries();
        Cloud cloud = clouds.open(retries);
        Url api = retries.run("Glance", reached -> versioned(cloud.endpoint("image")));
        boolean byName = source.getRevision() == null || source.getPinState() == PinState.STALE_REVISION;
        String wanted = byName ? source.getLocation() : Objects.requireNonNull(source.getRevision());
        GlanceImage image;
        try (HttpService glance = cloud.service(api)) {
            image = retries.run("one image '" + wanted + "' in Glance", reached -> GlanceImage.find(glance, wanted));
        }
        if (byName && source.getRevision() != null && !source.getRevision().equals(image.id())) {
            throw new StepFailure(
                    ErrorCode.CHECKSUM_MISMATCH,
                    "expected the image %s, which the plan still pins as 'revision', and found that '%s' is %s"
                            .formatted(source.getRevision(), wanted, image.id()));
        }
        context.resolved(image.id());
        Url url = api.below("/images/" + image.id() + "/file");
        Source data = Source.newBuilder(source).setLocation(url.toString()).build();
        var origin = new ImageData(cloud.origin(url), image);
        CachedArtifact artifact = context.download(data, access, origin);
        try {
            if (source.getSha256() == null) {
                verify(image, artifact, origin, context);
            }
            Source resolved = Source.newBuilder(source).setRevision(image.id()).build();
            return transfers.credit(artifact, context.requester().accessTo(resolved));
        } catch (StepFailure | IOException | InterruptedException | RuntimeException e) {
            artifact.close();
            throw e;
        }
    }

    private void verify(GlanceImage image, CachedArtifact artifact, Origin origin, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        if (image.hash().isEmpty()) {
            context.note("Glance has no hash for the image " + image.id() + ", so its bytes are taken as they came");
            return;
        }
        var meter = new Meter(artifact.size());
        context.enter(Stage.VERIFYING, "Verifying Glance's " + image.algorithm(), meter.at(0));
        try {
            image.verify(artifact.file(), bytes -> context.progress(meter.at(bytes)));
        } catch (StepFailure wrong) {
            transfers.forget(origin);
            throw wrong;
        }
    }

    /** A catalog may or may not have the version in the address. */
    private static Url versioned(Url endpoint) {
        return endpoint.target().matches(".*/v2/?") ? endpoint : endpoint.below("/v2");
    }
}
