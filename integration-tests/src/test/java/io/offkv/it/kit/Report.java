package io.offkv.it.kit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Prints a benchmark's rows and appends them to target/bench.tsv. A ratio above 1 is in offkv's favour. */
public final class Report {

    private Report() {}

    public static void latency(String work, Samples offkv, String peer, Samples theirs) {
        row(
                work,
                "ms",
                offkv.medianMillis(),
                offkv.percentileMillis(99),
                peer,
                theirs.medianMillis(),
                theirs.percentileMillis(99),
                theirs.medianMillis() / offkv.medianMillis());
    }

    public static void rate(String work, double offkvPerSecond, String peer, double theirsPerSecond) {
        row(
                work,
                "/s",
                offkvPerSecond,
                Double.NaN,
                peer,
                theirsPerSecond,
                Double.NaN,
                offkvPerSecond / theirsPerSecond);
    }

    /** Something of which less is better, such as nanoseconds a call. */
    public static void cost(String work, String unit, double offkv, String peer, double theirs) {
        row(work, unit, offkv, Double.NaN, peer, theirs, Double.NaN, theirs / offkv);
    }

    /** A figure with nothing beside it. */
    public static void alone(String work, String unit, double offkv) {
        row(work, unit, offkv, Double.NaN, "", Double.NaN, Double.NaN, Double.NaN);
    }

    private static synchronized void row(
            String work,
            String unit,
            double ours,
            double ourP99,
            String peer,
            double theirs,
            double theirP99,
            double ratio) {
        String line = String.join(
                "\t", work, unit, text(ours), text(ourP99), peer, text(theirs), text(theirP99), text(ratio));
        System.out.println("BENCH\t" + line);
        try {
            Path file = Path.of("target", "bench.tsv");
            if (!Files.exists(file)) {
                Files.writeString(file, "work\tunit\toffkv\tp99\tbeside\ttheirs\ttheir p99\tratio\n");
            }
            Files.writeString(file, line + "\n", StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String text(double value) {
        return Double.isFinite(value)
                ? new java.math.BigDecimal(value, new java.math.MathContext(3)).toPlainString()
                : "";
    }
}
