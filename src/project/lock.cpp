#include "project/lock.hpp"

#include "os/files.hpp"
#include "project/project.hpp"
#include "resolve/request.hpp"

namespace cudaup {

std::optional<Lock> Lock::read(const Path& path) {
  const auto text = os::read_file(path, 8 * largest_user_file);
  return text ? std::optional(parse(*text, os::display(path))) : std::nullopt;
}

Lock Lock::parse(std::string_view text, const std::string& name) {
  try {
    const Json json = parse_json(text);
    check_format(json);
    Lock lock{json.at("request").get<Words>(), json.at("project").get<Words>(),
              map_to(json.at("toolkits"), Selection::from_json)};
    for (const auto& [word, value] : lock.request) {
      check_word(word, value);
    }
    return lock;
  } catch (const std::exception&) {
    Error error = Error::current().within("cannot read " + name);
    error.fault = error.fault == Fault::integrity ? error.fault : Fault::input;
    error.hint = error.hint == upgrade_hint ? error.hint : "write it anew with `cudaup lock --upgrade`";
    throw Error(error);
  }
}

std::string Lock::text() const {
  return pretty({{"format", stored_format},
                 {"request", request},
                 {"project", project},
                 {"toolkits", map_to(selections, [](const Selection& selection) { return selection.to_json(); })}});
}

}  // namespace cudaup
