package dev.slipway.gateway.deployment;

import dev.slipway.gateway.delta.Forecasts;
import dev.slipway.schemas.view.Preview;
import dev.slipway.schemas.view.WorkloadChange;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@Schema(name = "Preview")
public record PreviewJson(
        List<String> added,
        List<String> changed,
        List<String> removed,
        List<String> unchanged,
        List<String> unresolved,
        List<ChangeJson> changes,
        List<VolumeJson> purgedVolumes,
        List<VolumeJson> keptVolumes,
        List<String> warnings,
        List<String> checkpoints,
        List<String> skippedJobs,
        List<String> jobsNotUndone,
        List<Forecasts.Forecast> deltas) {

    @Schema(name = "WorkloadChange")
    public record ChangeJson(String workload, List<FieldJson> fields, boolean restarts, List<String> notes) {

        static ChangeJson of(WorkloadChange change) {
            List<FieldJson> fields = change.getFields().stream()
                    .map(field -> new FieldJson(field.getPath(), field.getBefore(), field.getAfter()))
                    .toList();
            return new ChangeJson(change.getWorkload(), fields, change.getRestarts(), change.getNotes());
        }
    }

    @Schema(name = "FieldChange")
    public record FieldJson(
            String path, @Nullable String before, @Nullable String after) {}

    static PreviewJson of(Preview preview, List<String> remarks, List<Forecasts.Forecast> deltas) {
        return new PreviewJson(
                preview.getAdded(),
                preview.getChanged(),
                preview.getRemoved(),
                preview.getUnchanged(),
                preview.getUnresolved(),
                preview.getChanges().stream().map(ChangeJson::of).toList(),
                VolumeJson.of(preview.getPurgedVolumes()),
                VolumeJson.of(preview.getKeptVolumes()),
                Stream.concat(preview.getWarnings().stream(), remarks.stream()).toList(),
                preview.getCheckpoints(),
                preview.getSkippedJobs(),
                preview.getJobsNotUndone(),
                deltas);
    }
}
