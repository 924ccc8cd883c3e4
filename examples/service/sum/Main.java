import java.util.Scanner;

/** Adds up its input. It is wrong for large.in, where an int overflows. */
public class Main {
    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        int sum = 0;
        while (input.hasNextInt()) {
            sum += input.nextInt();
        }
        System.out.println(sum);
    }
}
