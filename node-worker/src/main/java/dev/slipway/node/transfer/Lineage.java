package dev.slipway.node.transfer;

import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.plan.Sources;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an artifact is for, by which a node finds the earlier ones that are like it. None is ever of another environment.
 *
 * @param uses the best first
 * @param siblings digests that come with it, and so are no earlier versions of it
 * @param size known beforehand only for an image's layer, which is paired with an earlier one by it
 */
public record Lineage(
        GenerationId id,
        List<String> uses,
        Set<String> siblings,
        @Nullable Long size) {
    /** The same workload, and after that any with a file of the same name, its digits aside. */
    public static Lineage of(GenerationId id, String fileName) {
        String kin = id.environment() + "/~"
                + Sha256.of(fileName.replaceAll("\\d+", "")).substring(0, 16);
        return new Lineage(
                id,
                fileName.equals(Sources.UNNAMED) ? List.of(workloadOf(id)) : List.of(workloadOf(id), kin),
                Set.of(),
                null);
    }

    public static Lineage ofLayers(GenerationId id, Set<String> all) {
        return new Lineage(id, List.of(workloadOf(id) + "/layer"), all, null);
    }

    /** The upload that it is built from. */
    public static Lineage ofSources(GenerationId id) {
        return new Lineage(id, List.of(workloadOf(id) + "/sources"), Set.of(), null);
    }

    /** For what has no use for a delta. */
    public static Lineage none(GenerationId id) {
        return new Lineage(id, List.of(), Set.of(), null);
    }

    public Lineage withSize(long bytes) {
        return new Lineage(id, uses, siblings, bytes);
    }

    /** @param used the most recently used first */
    Stream<Cache.Used> basesAmong(List<Cache.Used> used) {
        return used.stream()
                .filter(file -> !siblings.contains(file.sha256()) && rankOf(file) < uses.size())
                .sorted(Comparator.comparingLong(this::rankOf).thenComparingLong(this::tenthsApartFrom));
    }

    private long rankOf(Cache.Used file) {
        return uses.stream().takeWhile(use -> !file.uses().contains(use)).count();
    }

    private long tenthsApartFrom(Cache.Used file) {
        return size == null ? 0 : (long) Math.abs(10 * Math.log((double) file.size() / size));
    }

    private static String workloadOf(GenerationId id) {
        return id.environment() + "/" + id.workload();
    }
}
