#include "cli/command_line.hpp"
#include "cli/session.hpp"

namespace cudaup {
namespace {

Reporter::Level threshold_for(const GlobalOptions& global) {
  if (global.verbose) {
    return Reporter::Level::debug;
  }
  return global.quiet ? Reporter::Level::warning : Reporter::Level::info;
}

int run(const Strings& words, Console& console) {
  const auto parsed = parse_command_line(words);
  if (const auto* help = std::get_if<std::string>(&parsed)) {
    console.print(*help);
    return 0;
  }
  const auto& [global, command] = std::get<Invocation>(parsed);
  console.set_threshold(threshold_for(global));
  os::catch_interrupts();
  Session session{global, console, Context::for_this_process(global.network, console)};
  return command->run(session);
}

int run_and_report(const Strings& words) {
  Console console;
  try {
    return run(words, console);
  } catch (const std::exception&) {
    const auto error = Error::current();
    console.show(error);
    if (asks_for_json(words)) {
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
