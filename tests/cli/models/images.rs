use super::*;
use raywright::formats::Files;
use std::sync::Arc;

const MODEL: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n";

#[test]
fn threads_share_one_copy_of_an_image_under_any_spelling() {
    let sandbox = Sandbox::new();
    let files = Files::default();
    sandbox.write("maps/a.jpg", png(&[[255; 4]; 4096]));
    let paths = ["maps/a.jpg", "maps/../maps/a.jpg"].map(|name| sandbox.path(name));
    let images: Vec<_> = std::thread::scope(|scope| {
        let paths = paths.iter().cycle().take(64);
        let threads: Vec<_> = paths.map(|path| scope.spawn(|| files.image(path).unwrap())).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(images.iter().all(|image| Arc::ptr_eq(image, &images[0])));
}

#[test]
fn bad_float_texels_become_zero_with_a_warning() {
    let sandbox = Sandbox::new();
    let files = Files::default();
    let texels = vec![f32::NAN, f32::INFINITY, -1.0, 1e6, 0.5, 0.0];
    image::Rgb32FImage::from_raw(2, 1, texels).unwrap().save(sandbox.path("sky.exr")).unwrap();
    let sky = files.image(&sandbox.path("sky.exr")).unwrap();
    assert_eq!([0, 1].map(|x| sky.color(x, 0).truncate()), [Vec3::ZERO, Vec3::new(1e6, 0.5, 0.0)]);
    let (_, warnings) = files.finish();
    assert!(warnings[0].to_string().contains("sky.exr"));
}

#[test]
fn an_image_over_the_limit_is_refused_from_its_header() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", MODEL).write("a.mtl", "newmtl m\nmap_Kd big.ppm").write("big.ppm", "P6 60000 60000 255\n");
    sandbox.expect(2, &["info", "a.obj"]).says(&["big.ppm", "limit", "536870912"]);
}

#[cfg(unix)]
#[test]
fn devices_are_not_read() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", format!("mtllib /dev/zero\n{MODEL}")).write("a.mtl", "newmtl m\nmap_Kd /dev/zero");
    let stderr = sandbox.run(&["info", "a.obj", "--allow-folder", "/dev"]).stderr;
    assert_eq!(stderr.matches("not a regular file").count(), 2, "{stderr}");
}
