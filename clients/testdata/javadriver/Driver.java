import example.conan.Conan;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigInteger;
import java.util.concurrent.CompletableFuture;

/** The Java client's driver for the conformance suite. It makes every call with its thread interrupted. */
public final class Driver {
    private Driver() {}

    public static void main(String[] arguments) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            Thread.currentThread().interrupt();
            String answer = answer(line.split(" "));
            System.out.println(Thread.interrupted() ? answer : "the interrupt was lost");
        }
    }

    private static String answer(String[] words) {
        long[] n = new long[5];
        for (int i = 1; i < words.length; i++) {
            n[i - 1] = new BigInteger(words[i]).longValue();
        }
        switch (words[0]) {
            case "hit" -> Conan.hit((int) n[0]);
            case "storm" -> {
                CompletableFuture<?>[] threads = new CompletableFuture<?>[8];
                for (int i = 0; i < threads.length; i++) {
                    threads[i] = hitElsewhere((int) n[0], 100);
                }
                CompletableFuture.allOf(threads).join();
            }
            case "background" -> hitElsewhere((int) n[0], 1);
            case "identify" -> Conan.identify(n[0]);
            case "became" -> Conan.became(Conan.Role.values()[(int) n[0]], n[1]);
            case "committed" -> Conan.committed(n[0], n[1], n[2]);
            case "granted" -> Conan.granted(n[0], n[1]);
            case "truncated" -> Conan.truncated(n[0]);
            case "restored" -> Conan.restored(n[0], n[1] != 0);
            case "trigger" -> {
                Conan.Action a = Conan.trigger(Conan.When.values()[(int) n[0]], Conan.Role.values()[(int) n[1]],
                        Conan.Op.values()[(int) n[2]], (int) n[3], n[4]);
                return a.drop() + " " + a.termBy() + " " + a.delayNanos() + " " + a.duplicateNanos();
            }
            default -> throw new IllegalArgumentException(words[0]);
        }
        return "ok";
    }

    private static CompletableFuture<Void> hitElsewhere(int point, int times) {
        Runnable hits = () -> {
            for (int i = 0; i < times; i++) {
                Conan.hit(point);
            }
        };
        return CompletableFuture.runAsync(hits, task -> new Thread(task).start());
    }
}
