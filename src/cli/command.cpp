#include "cli/command.hpp"

namespace cudaup {

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      install_command(),     resolve_command(),    run_command(),    env_command(),  list_command(),
      remove_command(),      gc_command(),         verify_command(), use_command(),  pin_command(),
      adopt_command(),       shell_init_command(), doctor_command(), lock_command(), matrix_command(),
      mirror_command(),      bundle_command(),     action_command(), hook_command(), complete_command(),
      probe_driver_command()};
  return all;
}

const std::vector<Option>& global_options() {
  static const std::vector<Option> all{
      {"mirror", "URL|DIR", "use this in place of NVIDIA's server; several are tried in order", 0, true},
      {"offline", "", "use only the cache and folders"},
      {"json", "", "print the result, or the error, as JSON"},
      {"quiet", "", "print only warnings and errors", 'q'},
      {"verbose", "", "also print each request and decision", 'v'},
  };
  return all;
}

Command::Operands spec_operand() {
  return {"SPEC", find_word("cuda")->help, 0, 1};
}

std::vector<Option> request_options(const std::vector<Option>& more, const Strings& without) {
  std::vector<Option> options;
  for (const auto& word : vocabulary()) {
    if (word.name != "cuda" && !contains(without, word.name)) {
      options.push_back({word.name, word.placeholder, word.help, word.name == "components" ? 'c' : '\0',
                         word.kind == Word::Kind::list});
    }
  }
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

}  // namespace cudaup
