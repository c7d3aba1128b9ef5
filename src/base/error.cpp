#include "base/error.hpp"

#include <cerrno>
#include <filesystem>

namespace cudaup {

Error::Error(Fault kind, std::string action, std::string next_step)
    : fault(kind), message(std::move(action)), hint(std::move(next_step)) {}

Error::Error(std::string action, std::error_code reason)
    : fault(Fault::other), message(std::move(action)), causes{reason.message()}, os_reason(reason) {
  if (is_disk_full()) {
    hint = "free some space, for example with `cudaup gc`, then run the command again";
  } else if (reason == std::errc::permission_denied || reason == std::errc::read_only_file_system) {
    hint = "choose a folder that you may write to, with CUDAUP_HOME or --prefix";
  }
}

Error Error::current() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::filesystem::filesystem_error& error) {
    return {"cannot use " + error.path1().string(), error.code()};
  } catch (const std::bad_alloc&) {
    return Error(Fault::other, "out of memory", "allow the process 200 MB or more").with(Detail::out_of_resources);
  } catch (const std::exception& error) {
    return {Fault::other, error.what()};
  }
}

Error Error::because(std::string cause) const {
  Error result = *this;
  result.causes.push_back(std::move(cause));
  return result;
}

Error Error::with(Detail kind) const {
  Error result = *this;
  result.detail = kind;
  return result;
}

Error Error::within(std::string action) const {
  Error result = *this;
  if (fault != Fault::interrupted) {
    result.causes.insert(result.causes.begin(), message);
    result.message = std::move(action);
  }
  return result;
}

bool Error::is_disk_full() const {
#ifdef EDQUOT
  if (os_reason == std::error_code(EDQUOT, std::generic_category())) {
    return true;
  }
#endif
  return os_reason == std::errc::no_space_on_device;
}

Error refused_content(std::string problem) {
  return {Fault::integrity, std::move(problem),
          "nothing was installed from it; tell whoever runs the mirror or made the file"};
}

std::string Error::summary() const {
  std::string text = message;
  for (const auto& cause : causes) {
    text += ": " + cause;
  }
  return text;
}

}  // namespace cudaup
