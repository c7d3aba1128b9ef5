#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <system_error>
#include <vector>

namespace cudaup {

// What went wrong, as far as a caller can act on it. The values are the exit codes.
enum class Fault : std::uint8_t {
  other = 1,
  input = 2,
  unsatisfiable = 3,
  network = 4,
  integrity = 5,
  interrupted = 130,
};

// The few failures that a caller treats in a way of their own.
enum class Detail : std::uint8_t {
  none,
  newer_format,
  not_installed,
  unknown_component,
  out_of_resources,
  no_ranges,
  refused,  // a server answered, with a status that trying again would not change
  misfit,   // a toolkit's libraries lack what a program imports
};

// The one exception type: the action that failed, its causes from the outside in, and the next step.
struct Error : std::exception {
  Error(Fault kind, std::string action, std::string next_step = {});
  // A failed OS call. `action` names it and its path.
  Error(std::string action, std::error_code reason);

  // The exception being handled, whatever its type.
  static Error current();

  [[nodiscard]] Error because(std::string cause) const;
  [[nodiscard]] Error with(Detail kind) const;
  // Makes this error the cause of a larger action.
  [[nodiscard]] Error within(std::string action) const;
  [[nodiscard]] bool is_disk_full() const;
  // The message and its causes on one line.
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }

  Fault fault;
  Detail detail = Detail::none;
  std::string message;
  std::vector<std::string> causes;
  std::string hint;
  std::error_code os_reason;
};

// For what an archive, a manifest or a bundle must not hold.
Error refused_content(std::string problem);

template <class Work>
decltype(auto) in_context(const std::string& action, const Work& work) {
  try {
    return work();
  } catch (...) {
    throw Error::current().within(action);
  }
}

}  // namespace cudaup
