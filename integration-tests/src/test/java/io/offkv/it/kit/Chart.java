package io.offkv.it.kit;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** Draws the ratios of the rows that stand beside another library, as bars on a logarithmic axis. */
public final class Chart {

    private static final Pattern PEERS = Pattern.compile("Spring .*|LeaderLatch|InterProcessMutex|etcd through offkv");
    private static final int WIDTH = 1000;
    private static final int ROW = 24;
    private static final int PARITY = 700;
    private static final int PIXELS_PER_DECADE = 120;

    /** A longer bar would squeeze all others. Its label still has the whole ratio. */
    private static final double LONGEST = 100;

    private Chart() {}

    /** Takes the lines of a report, and gives SVG. */
    static String of(List<String> report) {
        List<String[]> rows = report.stream()
                .map(line -> line.split("\t", -1))
                .filter(row -> PEERS.matcher(row[4]).matches() && !row[1].equals("%"))
                .sorted(Comparator.comparingDouble(row -> -Double.parseDouble(row[7])))
                .toList();
        int height = (rows.size() + 2) * ROW;
        StringBuilder svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="#fff"/>
                """.formatted(WIDTH, height));
        for (int ratio : List.of(1, 2, 10, 100)) {
            svg.append(
                    "<path d=\"M%d %dV%d\" stroke=\"#bbb\"/><text x=\"%1$d\" y=\"16\" text-anchor=\"middle\">%dx</text>\n"
                            .formatted(x(ratio), ROW, height - ROW / 2, ratio));
        }
        for (int i = 0; i < rows.size(); i++) {
            svg.append(bar(rows.get(i), (i + 1) * ROW + 6));
        }
        return svg + "</svg>\n";
    }

    private static String bar(String[] row, int y) {
        double ratio = Double.parseDouble(row[7]);
        int end = x(Math.min(ratio, LONGEST));
        return """
                <text x="%d" y="%d" text-anchor="end">%s <tspan fill="#666">beside %s</tspan></text>
                <rect x="%d" y="%d" width="%d" height="16" fill="%s"/><text x="%d" y="%2$d">%sx</text>
                """.formatted(
                        PARITY - 80,
                        y + 12,
                        row[0],
                        row[4],
                        Math.min(PARITY, end),
                        y,
                        Math.abs(end - PARITY),
                        ratio < 1 ? "#c2410c" : "#1f5fd1",
                        Math.max(PARITY, end) + 5,
                        row[7]);
    }

    private static int x(double ratio) {
        return PARITY + (int) Math.round(Math.log10(ratio) * PIXELS_PER_DECADE);
    }
}
