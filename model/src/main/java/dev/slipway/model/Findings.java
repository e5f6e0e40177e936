package dev.slipway.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The faults found in one document so far, and the line on which each path was written. */
final class Findings {

    private static final int MAX_FAULTS = 1_000;

    private final Map<String, Integer> lines = new HashMap<>();
    private final Set<String> doubted = new HashSet<>();
    private final Set<Fault> faults = new LinkedHashSet<>();
    private final Set<String> settled = new HashSet<>();
    private final List<String> remarks = new ArrayList<>();

    void locate(String path, int line) {
        lines.put(path, line);
    }

    void forget(String path) {
        lines.remove(path);
    }

    void add(String path, String message) {
        if (!settled.contains(path)) {
            add(faultAt(path, message));
        }
    }

    /** For a value that is not there yet, of which nothing else is worth saying. */
    void settle(Fault fault) {
        add(fault);
        settled.add(fault.path());
    }

    /** What is no fault, and seldom meant. */
    void remark(String remark) {
        remarks.add(remark);
    }

    List<String> remarks() {
        return remarks;
    }

    void add(Fault fault) {
        if (!isFull()) {
            faults.add(fault);
            doubt(fault.path());
        }
    }

    boolean isFull() {
        return faults.size() >= MAX_FAULTS;
    }

    /** Notes that what was read at this path, and so around it, is not what the author meant. */
    void doubt(String path) {
        for (String around = path; !around.isEmpty(); around = parent(around)) {
            doubted.add(around);
        }
    }

    /** Rules across fields keep quiet about a doubted path, so that one slip gives one fault. */
    boolean doubts(String path) {
        return doubted.contains(path);
    }

    Fault faultAt(String path, String message) {
        String known = path;
        while (!known.isEmpty() && !lines.containsKey(known)) {
            known = parent(known);
        }
        return new Fault(path, lines.get(known), message);
    }

    List<Fault> faults() {
        return faults.stream()
                .sorted(Comparator.comparingInt(fault -> Objects.requireNonNullElse(fault.line(), 0)))
                .toList();
    }

    static String child(String path, String key) {
        return path.isEmpty() ? Excerpts.of(key) : path + "." + Excerpts.of(key);
    }

    private static String parent(String path) {
        return path.substring(0, Math.max(0, Math.max(path.lastIndexOf('.'), path.lastIndexOf('['))));
    }
}
