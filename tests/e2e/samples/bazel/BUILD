load(":kernel.bzl", "kernel")

kernel(
    name = "kernel",
    src = "kernel.cu",
)

platform(name = "here")
