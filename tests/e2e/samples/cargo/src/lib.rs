#[cfg(feature = "cuda")]
#[test]
fn the_stub_driver_says_that_it_is_one() {
    extern "C" {
        fn cuInit(flags: u32) -> i32;
    }
    assert_eq!(unsafe { cuInit(0) }, 34);
}
