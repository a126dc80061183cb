//! Hooks that do not match. `go run ./clients/bench rust` runs this with a mapped file.

use std::hint::black_box;

use conan_client::{hit, trigger, Op, Role, When};
use criterion::{criterion_group, criterion_main, Criterion};

fn hooks(c: &mut Criterion) {
    c.bench_function("hit", |b| b.iter(|| hit(black_box(0))));
    c.bench_function("trigger", |b| b.iter(|| trigger(When::Before, Role::Leader, Op::Send, black_box(0), 2)));
}

criterion_group!(benches, hooks);
criterion_main!(benches);
