#include "cli/command_line.hpp"
#include "cli/session.hpp"

namespace cudaup {
namespace {

int run(const Strings& words, Console& console) {
  auto parsed = parse_command_line(words);
  if (const auto* help = std::get_if<std::string>(&parsed)) {
    console.print(*help);
    return 0;
  }
  Session session(std::get<Arguments>(std::move(parsed)), console);
  return find_first(commands(), [&](const Command& one) { return one.name == session.arguments.command; })
      ->run(session);
}

int run_and_report(const Strings& words) {
  Console console;
  try {
    return run(words, console);
  } catch (const std::exception&) {
    const auto error = Error::current();
    console.show(error);
    const auto own_words_end = std::find(words.begin(), words.end(), "--");
    if (std::find(words.begin(), own_words_end, "--json") != own_words_end) {
      console.print_json({{"error", error_json(error)}});
    }
    return static_cast<int>(error.fault);
  }
}

}  // namespace
}  // namespace cudaup

int main(int argc, char** argv) {
  try {
    const int code = cudaup::run_and_report(cudaup::os::start(argc, argv));
    cudaup::os::pass_interrupt_on();
    return code;
  } catch (...) {
    return 1;  // Not even the error could be written.
  }
}
