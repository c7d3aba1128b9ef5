fn main() {
    if std::env::var_os("CARGO_FEATURE_CUDA").is_some() {
        let root = std::env::var("CUDA_PATH").unwrap();
        assert!(std::path::Path::new(&root).join("include/cuda.h").exists());
        println!("cargo:rustc-link-lib=dylib=cuda");
    }
}
