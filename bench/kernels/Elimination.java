import java.util.Random;

/** Floating-point loops: solves dense linear systems by Gaussian elimination with partial pivoting. */
public class Elimination {
    static final int SIZE = 400;

    /** Each row ends with its right-hand side. Destroys the matrix. */
    static double[] solve(double[][] rows) {
        int n = rows.length;
        for (int column = 0; column < n; column++) {
            int best = column;
            for (int r = column + 1; r < n; r++) {
                if (Math.abs(rows[r][column]) > Math.abs(rows[best][column])) {
                    best = r;
                }
            }
            double[] pivot = rows[best];
            rows[best] = rows[column];
            rows[column] = pivot;
            for (int r = column + 1; r < n; r++) {
                double[] row = rows[r];
                double factor = row[column] / pivot[column];
                for (int c = column; c <= n; c++) {
                    row[c] -= factor * pivot[c];
                }
            }
        }
        double[] solution = new double[n];
        for (int r = n - 1; r >= 0; r--) {
            double rest = rows[r][n];
            for (int c = r + 1; c < n; c++) {
                rest -= rows[r][c] * solution[c];
            }
            solution[r] = rest / rows[r][r];
        }
        return solution;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        double total = 0;
        for (int system = 0; system < 120; system++) {
            double[][] rows = new double[SIZE][SIZE + 1];
            for (double[] row : rows) {
                for (int c = 0; c <= SIZE; c++) {
                    row[c] = random.nextInt(2001) - 1000;
                }
            }
            double squares = 0;
            for (double x : solve(rows)) {
                squares += x * x;
            }
            total += Math.sqrt(squares);
        }
        System.out.println(total);
    }
}
