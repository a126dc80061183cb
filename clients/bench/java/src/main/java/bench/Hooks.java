package bench;

import example.conan.Conan;
import org.openjdk.jmh.annotations.Benchmark;

/** Hooks that do not match. {@code go run ./clients/bench java} runs this with a mapped file. */
public class Hooks {
    @Benchmark
    public void hit() {
        Conan.hit(0);
    }

    @Benchmark
    public Conan.Action trigger() {
        return Conan.trigger(Conan.When.BEFORE, Conan.Role.LEADER, Conan.Op.SEND, 0, 2);
    }
}
