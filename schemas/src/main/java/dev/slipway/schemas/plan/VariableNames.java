package dev.slipway.schemas.plan;

import java.util.regex.Pattern;

/** What a plan may call a variable, which every driver must be able to pass on. */
public final class VariableNames {

    public static final Pattern NAME = Pattern.compile("\\w[\\w.:\\[\\]-]*");

    private VariableNames() {}
}
