package dev.slipway.node.source.glance;

import dev.slipway.node.driver.Meter;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.openstack.Cloud;
import dev.slipway.node.openstack.Clouds;
import dev.slipway.node.source.Errand;
import dev.slipway.node.source.Fetcher;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Fetch;
import dev.slipway.node.transfer.Retries;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.node.transfer.origin.HttpService;
import dev.slipway.node.transfer.origin.Url;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.util.List;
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
    public CachedArtifact fetch(Source source, Errand errand) throws StepFailure, IOException, InterruptedException {
        String pin = source.getSha256();
        // A rollback to what is cached needs no cloud.
        Optional<CachedArtifact> cached = pin == null ? Optional.empty() : transfers.find(pin);
        CachedArtifact artifact = cached.isPresent() ? cached.get() : fromGlance(source, errand);
        errand.verified(artifact.sha256());
        return artifact;
    }

    private CachedArtifact fromGlance(Source source, Errand errand)
            throws StepFailure, IOException, InterruptedException {
        Retries retries = errand.retries();
        Cloud cloud = clouds.open(retries);
        Url api = retries.run("Glance", reached -> versioned(cloud.endpoint("image")));
        String wanted = Objects.requireNonNullElse(source.getRevision(), source.getLocation());
        GlanceImage image;
        try (HttpService glance = cloud.service(api)) {
            image = retries.run("one image '" + wanted + "' in Glance", reached -> GlanceImage.find(glance, wanted));
        }
        errand.resolved(image.id());
        Url url = api.below("/images/" + image.id() + "/file");
        Source data = Source.newBuilder(source).setLocation(url.toString()).build();
        CachedArtifact artifact = errand.download(data, new ImageData(cloud.origin(url), image));
        try {
            if (source.getSha256() == null) {
                verify(image, artifact, data, errand);
            }
            return artifact;
        } catch (StepFailure | IOException | InterruptedException | RuntimeException e) {
            artifact.close();
            throw e;
        }
    }

    private void verify(GlanceImage image, CachedArtifact artifact, Source data, Errand errand)
            throws StepFailure, IOException, InterruptedException {
        if (image.hash().isEmpty()) {
            errand.note("Glance has no hash for the image " + image.id() + ", so its bytes are taken as they came");
            return;
        }
        var meter = new Meter(artifact.size());
        errand.enter(Stage.VERIFYING, "Verifying Glance's " + image.algorithm(), meter.at(0));
        try {
            image.verify(artifact.file(), bytes -> errand.progress(meter.at(bytes)));
        } catch (StepFailure wrong) {
            transfers.forget(new Fetch(data, null, List.of(), errand.stallTimeout()));
            throw wrong;
        }
    }

    /** A catalog may or may not have the version in the address. */
    private static Url versioned(Url endpoint) {
        return endpoint.target().matches(".*/v2/?") ? endpoint : endpoint.below("/v2");
    }
}
