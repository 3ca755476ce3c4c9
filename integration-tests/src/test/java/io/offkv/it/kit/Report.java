package io.offkv.it.kit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Prints a benchmark's rows and keeps the latest of each in target/bench.tsv and bench.svg. A ratio above 1 is in offkv's favour. */
public final class Report {

    private static final String HEADER = "work\tunit\toffkv\tp99\tbeside\ttheirs\ttheir p99\tratio";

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
            List<String> lines = new ArrayList<>(Files.exists(file) ? Files.readAllLines(file) : List.of(HEADER));
            lines.removeIf(older -> older.startsWith(work + "\t") && older.contains("\t" + peer + "\t"));
            lines.add(line);
            Files.write(file, lines);
            Files.writeString(Path.of("target", "bench.svg"), Chart.of(lines));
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
