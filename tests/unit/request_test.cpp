#include "resolve/vocabulary.hpp"
#include "unit/support.hpp"

namespace cudaup::test {

TEST_CASE("architectures are read in every tool's syntax") {
  const auto [typed, expected] = GENERATE(table<std::string, std::string>({
      {"70;90a;120-real", "70;90a;120-real"},
      {"SM_121, compute_80", "121;80-virtual"},
      {"7.5 8.6+PTX 9.0a", "75-real;86;90a-real"},
      {"Ampere;Volta+Tegra", "80-real;86;72-real"},
      {"a100,gb10", "80;121"},
      {"a100 h100 89", "80;90;89"},
      {"NVIDIA GeForce RTX 4090 rtx 3060 ti", "89;86"},
      {"RTX 6000 Ada Generation, Quadro RTX 6000, RTX PRO 6000 Blackwell, RTX A6000", "89;75;120;86"},
      {"NVIDIA A100-SXM4-80GB;NVIDIA H100 80GB HBM3;T4;Jetson Orin Nano", "80;90;75;87"},
      {"-gencode arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=[sm_90,compute_90]", "80-real;90"},
      {"-arch=sm_86", "86"},
      {"86-real;86-virtual", "86"},
  }));
  CHECK(cmake_list(ArchList::parse(typed).targets) == expected);
}

TEST_CASE("what is not a list of architectures is refused") {
  const auto* typed = GENERATE("", "sm_99", "9", "80a", "all;90", "100;100f", "rtx 6000", "voodoo2");
  CAPTURE(typed);
  CHECK(exit_code_of([&] { ArchList::parse(typed); }) == 2);
}

TEST_CASE("all-major is what nvcc makes of it") {
  const auto in = [](const char* release) {
    return cmake_list(ArchList::parse("all-major").targets_in(Version::parse(release)));
  };
  CHECK(in("11.8.0") == "35-real;50-real;60-real;70-real;80-real;90");
  CHECK(in("13.0.2") == "75-real;80-real;90-real;100-real;110-real;120");
}

TEST_CASE("PyTorch gets only what it knows") {
  CHECK(pytorch_list(ArchList::parse("100f;90a-real;88").targets, Version::parse("12.9.1")) == "10.0a;10.3a;9.0a");
}

TEST_CASE("components go by every packaging's name") {
  const auto [typed, expected] = GENERATE(table<std::string, std::string>({
      {"cuda-nvcc-12-9 nvcc_12.9 cuda-nvcc-dev_linux-64 cuda-nvcc-tools NVCC", "cuda_nvcc"},
      {"cublas cublas_dev libcublas-dev-12-4 libcublas-devel libcublas-static", "libcublas"},
      {"cudart-dev driver-dev cuda-driver-dev-12-2", "cuda_cudart"},
      {"thrust cccl cuda-cccl", "cuda_cccl"},
      {"sanitizer compute-sanitizer cuda-sanitizer-api", "cuda_sanitizer_api"},
      {"cudnn libcudnn9-dev-cuda-12 cudnn@>=9.5,<9.11", "cudnn"},
      {"custatevec cutensornet", "cuquantum"},
      {"cusparselt libcusparse_lt", "libcusparse_lt"},
      {"cuda-toolkit-12-9 cuda-12-9", "all"},
      {"cuda-libraries-dev libraries", "libraries"},
  }));
  CHECK(map_to(parse_components(typed), [](const ComponentRequest& wish) { return wish.name; }) ==
        Strings(split(typed, " ").size(), expected));
}

TEST_CASE("compilers go by their usual names") {
  const auto word = [](const char* typed) { return Compiler::parse(typed).word(); };
  CHECK(word("G++ 12.3") == "gcc-12.3");
  CHECK(word("llvm16") == "clang-16");
  for (const char* typed : {"msvc-14.44", "msvc-1944", "vs2022", "cl 19.44"}) {
    CHECK(word(typed) == "msvc-19.44");
  }
  CHECK(exit_code_of([] { Compiler::parse("gcc-twelve"); }) == 2);
}

TEST_CASE("a version or a suffix that is attached to a name is never dropped") {
  Chance chance(14);
  const Strings names{"cuda-nvcc",    "libcublas-dev", "cudnn", "libcudnn9", "nvidia-cufft",
                      "cuda-toolkit", "nvcc",          "cuda",  "libnccl"};
  const Strings joints{"-", "_", "=", "==", "@", ".", "+", "~", ":", "", " ", ">="};
  const Strings tails{"12", "12-6", "12.6", "12.6.85", "11.8.89-1", "cu12", "cuda12.4", "cuda-11",
                      "7x", "rc1",  "beta", "aarch64", "9.1.0.70",  "124",  "2"};
  const auto meaning_of = [](const std::string& item) {
    Strings parts;
    for (const auto& one : parse_components(item)) {
      append(parts, Strings{one.name, one.pin.text(), one.cuda.text(), one.built_for.processor});
    }
    return parts;
  };
  int understood = 0;
  for (int round = 0; round < 2000; ++round) {
    const auto name = chance.pick(names);
    const auto item = name + chance.pick(joints) + chance.pick(tails);
    CAPTURE(item);
    Strings meaning;
    if (exit_code_of([&] { meaning = meaning_of(item); }) == 0) {
      ++understood;
      CHECK(meaning != meaning_of(name));
    }
  }
  CHECK(understood > 500);
}

}  // namespace cudaup::test
