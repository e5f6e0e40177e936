package dev.slipway.standalone;

import dev.slipway.node.Checkup;
import dev.slipway.node.driver.Drivers.Finding;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** What a node on this machine would advertise, by the same checks. */
@Command(
        name = "doctor",
        description = "Tell which types of workload this machine can run, and what the others need."
                + " Exits with 1 if it can run none.")
final class DoctorCommand implements Callable<Integer> {

    private static final String ROW = "%-10s %-5s %s";

    @Mixin
    ExtraSettings extra = new ExtraSettings();

    @Override
    public Integer call() throws IOException {
        extra.refuse(List.of("slipway.node.data-dir"));
        List<Finding> findings = Checkup.run(extra.settings().asArguments());
        PrintWriter out = extra.command.commandLine().getOut();
        out.println(ROW.formatted("TYPE", "RUNS", "NOTES"));
        for (Finding finding : findings) {
            String notes = String.join("\n" + ROW.formatted("", "", ""), finding.notes());
            out.println(ROW.formatted(finding.type(), finding.available() ? "yes" : "no", notes)
                    .stripTrailing());
        }
        return findings.stream().anyMatch(Finding::available) ? 0 : 1;
    }
}
