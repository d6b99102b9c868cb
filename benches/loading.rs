//! How fast model files load, in bytes per second, on one thread and on all.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use raywright::formats::{Files, model};
use std::io::{Result, Write};

/// Vertices along a side of the terrain that every file holds.
const SIDE: u32 = 500;

fn position(vertex: u32) -> [f32; 3] {
    let x = (vertex % SIDE) as f32 / 37.0;
    let z = (vertex / SIDE) as f32 / 37.0;
    [x, x.sin() * z.cos(), z]
}

fn triangles() -> Vec<[u32; 3]> {
    let corners = (0..SIDE * (SIDE - 1)).filter(|vertex| vertex % SIDE < SIDE - 1);
    corners.flat_map(|i| [[i, i + SIDE, i + 1], [i + 1, i + SIDE, i + SIDE + 1]]).collect()
}

fn write_obj(file: &mut Vec<u8>) -> Result<()> {
    for [x, y, z] in (0..SIDE * SIDE).map(position) {
        writeln!(file, "v {x:.6} {y:.6} {z:.6}\nvt {x:.6} {z:.6}\nvn {:.4} 1.0000 {:.4}", x.cos(), z.sin())?;
    }
    for [a, b, c] in triangles().into_iter().map(|triangle| triangle.map(|vertex| vertex + 1)) {
        writeln!(file, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
    }
    Ok(())
}

fn write_ply(file: &mut Vec<u8>) -> Result<()> {
    let triangles = triangles();
    writeln!(file, "ply\nformat binary_little_endian 1.0\nelement vertex {}", SIDE * SIDE)?;
    writeln!(file, "property float x\nproperty float y\nproperty float z")?;
    writeln!(file, "element face {}\nproperty list uchar uint vertex_indices\nend_header", triangles.len())?;
    file.extend((0..SIDE * SIDE).flat_map(position).flat_map(f32::to_le_bytes));
    for triangle in triangles {
        file.push(3);
        file.extend(triangle.map(u32::to_le_bytes).as_flattened());
    }
    Ok(())
}

fn write_stl(file: &mut Vec<u8>) -> Result<()> {
    let triangles = triangles();
    file.write_all(&[0; 80])?;
    file.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        file.extend([0; 12]);
        file.extend(triangle.into_iter().flat_map(position).flat_map(f32::to_le_bytes));
        file.extend([0; 2]);
    }
    Ok(())
}

fn loading(criterion: &mut Criterion) {
    type Writer = fn(&mut Vec<u8>) -> Result<()>;
    let folder = tempfile::tempdir().unwrap();
    let mut group = criterion.benchmark_group("load");
    for (format, write) in [("obj", write_obj as Writer), ("ply", write_ply), ("stl", write_stl)] {
        let mut bytes = Vec::new();
        write(&mut bytes).unwrap();
        let path = folder.path().join(format!("terrain.{format}"));
        std::fs::write(&path, &bytes).unwrap();
        group.sample_size(10).throughput(Throughput::Bytes(bytes.len() as u64));
        for (name, threads) in [("one thread", 1), ("all threads", 0)] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            group.bench_function(BenchmarkId::new(format, name), |bencher| {
                bencher.iter(|| pool.install(|| model::load(&path, &Files::default()).unwrap()));
            });
        }
    }
}

criterion_group!(benches, loading);
criterion_main!(benches);
